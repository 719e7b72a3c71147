package beats

// DetectorFields are all that the flow detector needs to judge a flow.
var DetectorFields = append(names(duration), TrafficFields...)
