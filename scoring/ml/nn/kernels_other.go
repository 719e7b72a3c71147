//go:build !amd64 || purego

package nn

func fastest() kernelSet { return portable }
