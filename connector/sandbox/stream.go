package sandbox

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-faster/jx"
)

// stream decodes JSON from a source, and tells the source's failures from the JSON's.
type stream struct {
	decoder *jx.Decoder
	source  io.Reader
	// left is what remains of the current document's size limit.
	left    int64
	failure error
	ended   bool
}

// streams are reused for their buffers, which are larger than many reports.
var streams = sync.Pool{New: func() any {
	s := &stream{}
	s.decoder = jx.Decode(s, decoderBuffer)
	return s
}}

func (s *stream) reset(source io.Reader) {
	*s = stream{decoder: s.decoder, source: source, left: maxDocumentSize}
	s.decoder.Reset(s)
}

func (s *stream) Read(p []byte) (n int, err error) {
	if s.left <= 0 {
		err = errTooLarge
	} else {
		n, err = s.source.Read(p)
		s.left -= int64(n)
	}
	if errors.Is(err, io.EOF) {
		s.ended = n == 0
	} else if err != nil {
		s.failure = err
	}
	return n, err
}

// SourceError is a failure to get the bytes, as opposed to a fault in them.
type SourceError struct{ Err error }

func (e *SourceError) Error() string { return "reading failed: " + e.Err.Error() }
func (e *SourceError) Unwrap() error { return e.Err }

var errBrokenJSON = errors.New("invalid JSON")

// explain replaces the decoder's chain of contexts with the cause.
func (s *stream) explain(err error) error {
	switch {
	case errors.Is(s.failure, errTooLarge):
		return errTooLarge
	case s.failure != nil:
		return &SourceError{s.failure}
	case s.ended:
		return fmt.Errorf("%w: it ends in mid-document, so it may be cut off or still being written", errBrokenJSON)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("%w: %w", errBrokenJSON, err)
}
