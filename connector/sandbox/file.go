package sandbox

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-faster/jx"

	"malrisk/connector/files"
	"malrisk/scoring"
)

var linePerDocument = regexp.MustCompile(`(?i)\.(ndjson|jsonl)(\.gz)?$`)

// ReadFile passes on each report or trace in a file: one document, several in a row, an array of
// them, or one a line. What cannot be read goes to fail, with the file's name.
func (r *Reader) ReadFile(path string, take func(*scoring.Sample), fail func(error)) {
	found := 0
	file := fileReader{reader: r, stream: streams.Get().(*stream)}
	defer streams.Put(file.stream)
	file.take = func(sample *scoring.Sample) { found++; take(sample) }
	failAt := func(place string) func(error) {
		return func(err error) { found++; fail(files.Wrap(path+place, err)) }
	}
	err := files.Read(path, func(content io.Reader) error {
		text := bufio.NewReaderSize(content, decoderBuffer)
		if !linePerDocument.MatchString(path) && !startsWithWholeLine(text) {
			file.documents(text, failAt(""))
			return nil
		}
		return files.EachLine(text, func(number int, line io.Reader) {
			file.documents(line, failAt(fmt.Sprintf(":%d", number)))
		})
	})
	if err == nil && found == 0 {
		err = errors.New("the file holds no report or trace: it is empty")
	}
	if err != nil {
		fail(files.Wrap(path, err))
	}
}

// startsWithWholeLine recognises one document a line where the name does not say so, as on
// standard input.
func startsWithWholeLine(text *bufio.Reader) bool {
	start, _ := text.Peek(decoderBuffer)
	line, rest, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	return len(rest) > 0 && jx.Valid(line)
}

type fileReader struct {
	reader *Reader
	stream *stream
	take   func(*scoring.Sample)
}

// documents reads until the text ends, or until it is too broken to go on.
func (f *fileReader) documents(text io.Reader, fail func(error)) {
	f.stream.reset(text)
	for decoder := f.stream.decoder; decoder.Next() != jx.Invalid || !f.stream.ended; {
		var fatal error
		// A long array of something else is named once.
		strangers := 0
		err := items(decoder, func() error {
			report, err := f.reader.next(f.stream)
			switch {
			case err == nil:
				f.take(report.Digest())
			case errors.Is(err, ErrNotReport):
				if strangers++; strangers == 1 {
					fail(err)
				}
			case report != nil:
				fail(err)
			default:
				fatal = err
			}
			return fatal
		})
		if err != nil {
			if fatal == nil {
				fatal = f.stream.explain(err)
			}
			fail(fatal)
			return
		}
	}
}
