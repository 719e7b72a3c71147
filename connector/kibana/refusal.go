package kibana

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"malrisk/scoring"
)

// refusal is Kibana's answer to a request that it did not carry out.
type refusal struct {
	status  int
	Message string
}

func (r *refusal) Error() string {
	cause := scoring.Shorten(cmp.Or(r.Message, http.StatusText(r.status)), 500)
	switch {
	case r.status == http.StatusUnauthorized:
		// The message given with a 401 can quote the credential.
		cause = "check the API key, or the username and password"
	case r.status == http.StatusForbidden:
		cause = strings.TrimSuffix(cause, ".") + "; these credentials need the role for setup"
	case r.status < http.StatusBadRequest:
		cause = "a redirect; give kibana.url as the final address, with its scheme and base path"
	}
	return fmt.Sprintf("Kibana answered %d: %s", r.status, cause)
}

// StatusOf returns the HTTP status of a refusal, or 0 for any other error.
func StatusOf(err error) int {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status
	}
	return 0
}

func hasStatus(err error, status int) bool { return StatusOf(err) == status }
