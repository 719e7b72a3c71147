package document

// RunStatus is how a job's run ended.
type RunStatus string

// The statuses. Only RunOK has the ECS outcome "success".
const (
	RunOK RunStatus = "ok"
	// RunPartial did its work, but some new input could not be read.
	RunPartial RunStatus = "partial"
	RunFailed  RunStatus = "failed"
	// RunStopped was ended by a signal.
	RunStopped RunStatus = "stopped"
)

// Run is the record of one run of a job.
type Run struct {
	Header
	Error   Error `json:"error,omitzero"`
	Malrisk struct {
		Format int     `json:"format"`
		Run    RunInfo `json:"run"`
	} `json:"malrisk"`
}

// RunInfo counts a run's items.
type RunInfo struct {
	Job     string    `json:"job"`
	Status  RunStatus `json:"status"`
	Read    int       `json:"read"`
	Written int       `json:"written"`
	// Skipped items needed no write; Failed ones could not be read.
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
	// LagSeconds is how long after its own end the newest item was handled.
	LagSeconds *int64 `json:"lag_seconds,omitempty"`
}
