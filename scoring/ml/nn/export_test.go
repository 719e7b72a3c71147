package nn

// The gradient checker imports this package, so its tests stand outside.
var (
	NewMLP = newMLP
	NewCNN = newCNN
)
