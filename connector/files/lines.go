package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode"
)

// EachLine passes each line that is not blank to read as a stream, so that a line of any length
// costs no memory and a bad one does not affect the next. Lines are numbered from 1.
func EachLine(text *bufio.Reader, read func(number int, line io.Reader) error) error {
	for number := 1; ; number++ {
		blank, err := skipBlank(text)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		number += blank
		line := &lineReader{text: text}
		if err := read(number, line); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, line); err != nil {
			return err
		}
	}
}

// skipBlank also skips byte-order marks: files that were joined have one at the start of each.
func skipBlank(text *bufio.Reader) (lines int, err error) {
	for {
		next, _, err := text.ReadRune()
		switch {
		case err != nil:
			return lines, err
		case next == '\n':
			lines++
		case next != '\ufeff' && !unicode.IsSpace(next):
			return lines, text.UnreadRune()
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
