package elastic

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/elastic/go-elasticsearch/v8/esapi"
	"github.com/goccy/go-json"

	"malrisk/scoring"
)

// Error is the engine's refusal of a request, or of one item in it.
type Error struct {
	Status int    `json:"-"`
	Type   string `json:"type"`
	Reason string `json:"reason"`
	// RootCause says more than "all shards failed".
	RootCause []Error `json:"root_cause"`
}

func (e *Error) Error() string {
	cause := e
	if len(e.RootCause) > 0 {
		cause = &e.RootCause[0]
	}
	message := fmt.Sprintf("Elasticsearch answered %d %s", e.Status, cmp.Or(cause.Type, http.StatusText(e.Status)))
	// The reason given with a 401 can quote the credential.
	if e.Status == http.StatusUnauthorized {
		return message + ": check the API key, or the username and password"
	}
	if cause.Reason != "" {
		message += ": " + scoring.Shorten(cause.Reason, 500)
	}
	return message
}

// transient excludes a block for a full disk, which is a 429 that waiting does not cure.
func (e *Error) transient() bool {
	return e.Type != "cluster_block_exception" && slices.Contains([]int{
		http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}, e.Status)
}

func errorOf(response *esapi.Response) *Error {
	var body struct{ Error Error }
	// A proxy's error page is not JSON; its status is then all that is known.
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body)
	body.Error.Status = response.StatusCode
	return &body.Error
}

// HasStatus reports whether err is a refusal with that HTTP status.
func HasStatus(err error, status int) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && refusal.Status == status
}

// ConnectionError is a request that got no whole answer.
type ConnectionError struct {
	Address string
	Err     error
}

func (e *ConnectionError) Error() string { return "no answer from " + e.Address + ": " + e.Err.Error() }
func (e *ConnectionError) Unwrap() error { return e.Err }

// ErrPartial is a successful answer that lacks part of what was asked for.
var ErrPartial = errors.New("the cluster's answer is incomplete")
