package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// EachLine passes each line to read as a stream, so that a line of any length costs no memory and
// a bad one does not affect the next. Lines are numbered from 1.
func EachLine(text *bufio.Reader, read func(number int, line io.Reader)) error {
	for number := 1; ; number++ {
		if _, err := text.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line := &lineReader{text: text}
		read(number, line)
		if _, err := io.Copy(io.Discard, line); err != nil {
			return err
		}
	}
}

type lineReader struct {
	text *bufio.Reader
	// err is io.EOF after the line's end.
	err error
}

func (l *lineReader) Read(p []byte) (int, error) {
	if l.err == nil {
		_, l.err = l.text.Peek(1)
	}
	if l.err != nil {
		return 0, l.err
	}
	buffered, _ := l.text.Peek(min(l.text.Buffered(), len(p)))
	if end := bytes.IndexByte(buffered, '\n'); end >= 0 {
		buffered, l.err = buffered[:end+1], io.EOF
	}
	return l.text.Discard(copy(p, buffered))
}
