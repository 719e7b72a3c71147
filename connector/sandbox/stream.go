package sandbox

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-faster/jx"
)

const (
	maxDocumentSize = 2 << 30
	decoderBuffer   = 64 << 10
)

var (
	errTooLarge   = errors.New("larger than the limit of 2 GiB")
	errBrokenJSON = errors.New("invalid JSON")
)

// stream decodes JSON from a source, and tells the source's failures from the JSON's.
type stream struct {
	decoder *jx.Decoder
	buffer  []byte
	source  mender
	// left is what remains of the current document's size limit.
	left    int64
	failure error
	ended   bool
}

// streams are reused for their buffers, which are larger than many reports.
var streams = sync.Pool{New: func() any { return &stream{buffer: make([]byte, decoderBuffer)} }}

func openStream(source io.Reader) *stream {
	s := streams.Get().(*stream)
	// A decoder that is only reset goes on counting the offsets in its errors.
	*s = stream{decoder: jx.DecodeBytes(s.buffer), buffer: s.buffer, source: mender{source: source}, left: maxDocumentSize}
	s.decoder.Reset(s)
	return s
}

func (s *stream) close() { streams.Put(s) }

func (s *stream) Read(p []byte) (n int, err error) {
	switch {
	case s.failure != nil:
		return 0, s.failure
	case s.left <= 0:
		err = errTooLarge
	default:
		before := s.source.taken
		n, err = s.source.Read(p)
		s.left -= s.source.taken - before
	}
	if errors.Is(err, io.EOF) {
		s.ended = n == 0
	} else if s.failure = err; n > 0 {
		// The decoder would drop the bytes that come with an error.
		err = nil
	}
	return n, err
}

// SourceError is a failure to get the bytes, as opposed to a fault in them.
type SourceError struct{ Err error }

func (e *SourceError) Error() string { return "reading failed: " + e.Err.Error() }
func (e *SourceError) Unwrap() error { return e.Err }

// explain replaces the decoder's chain of contexts with the cause.
func (s *stream) explain(err error) error {
	switch {
	case errors.Is(s.failure, errTooLarge) || errors.Is(s.failure, errLongNumber):
		return s.failure
	case s.failure != nil:
		return &SourceError{s.failure}
	case s.ended:
		return fmt.Errorf("%w: it ends in mid-document, so it may be cut off or still being written", errBrokenJSON)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if err.Error() == "depth: maximum" { // The decoder does not export it.
		return errors.New("nested deeper than the limit of 10,000 levels")
	}
	return fmt.Errorf("%w: %w", errBrokenJSON, err)
}
