package files

import (
	"bytes"
	"errors"
	"io"
)

// A large file is refused if it is too regular to be real. Reports unpack to some tens of times
// their size, and no input has lines of a byte or two.
const (
	freeSize     = 2 << 30
	maxRatio     = 200
	freeLines    = 10_000_000
	minLineBytes = 4
)

var (
	errBomb       = errors.New("it unpacks past the limit: over 2 GiB, and over 200 times its size")
	errShortLines = errors.New("it is past the limit of 10 million lines that are blank or nearly so")
)

// meter counts what is read.
type meter struct {
	source io.Reader
	size   int64
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.source.Read(p)
	m.size += int64(n)
	return n, err
}

// guard ends the text of a file that would keep its reader busy for nothing.
type guard struct {
	meter
	stored *meter
	lines  int64
}

func (g *guard) Read(p []byte) (int, error) {
	switch {
	case g.size > freeSize && g.size > maxRatio*g.stored.size:
		return 0, errBomb
	case g.lines > freeLines && g.size < minLineBytes*g.lines:
		return 0, errShortLines
	}
	n, err := g.meter.Read(p)
	g.lines += int64(bytes.Count(p[:n], []byte{'\n'}))
	return n, err
}
