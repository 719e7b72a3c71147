package sandbox

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-faster/jx"

	"malrisk/connector/files"
	"malrisk/scoring"
)

// The limits on one file.
const (
	maxDocuments   = 1_000_000
	maxFaults      = files.MaxBadLines
	maxNamedFaults = 20
)

var (
	errManyDocuments = errors.New("the rest is not read: the limit is 1,000,000 reports or traces in a file")
	errManyFaults    = errors.New("the rest is not read: the limit is 100,000 unreadable documents in a file")
	linePerDocument  = regexp.MustCompile(`(?i)\.(ndjson|jsonl)(\.gz)?$`)
)

// ReadFile passes on each report or trace in a file: one document, several in a row, an array of
// them, or one a line. What cannot be read goes to fail, with the file's name. A file that a sandbox
// saves beside its report gives neither.
func (r *Reader) ReadFile(path string, take func(*scoring.Sample), fail func(error)) {
	file := fileReader{reader: r, path: path, take: take, fail: fail}
	err := files.Read(path, file.read)
	if file.unnamed > 0 {
		fail(files.Wrap(path, fmt.Errorf("%d more documents can't be read", file.unnamed)))
	}
	if err == nil && file.documents+file.faults == 0 {
		err = errors.New("the file holds no report or trace: it is empty")
	}
	if err != nil {
		fail(files.Wrap(path, err))
	}
}

type fileReader struct {
	reader *Reader
	path   string
	take   func(*scoring.Sample)
	fail   func(error)
	// line is 0 unless the file has one document a line.
	line                       int
	documents, faults, unnamed int
	named                      []string
}

func (f *fileReader) read(content io.Reader) error {
	text := bufio.NewReaderSize(content, decoderBuffer)
	if !f.hasLinePerDocument(text) {
		return f.readDocuments(text)
	}
	return files.EachLine(text, func(number int, line io.Reader) error {
		f.line = number
		return f.readDocuments(line)
	})
}

// hasLinePerDocument believes the file's name unless its first line opens an array or an indented
// object. Without such a name, as on standard input, the first line must be a whole document.
func (f *fileReader) hasLinePerDocument(text *bufio.Reader) bool {
	start, _ := text.Peek(decoderBuffer)
	line, rest, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if line = bytes.TrimSpace(line); linePerDocument.MatchString(f.path) {
		return !bytes.HasPrefix(line, []byte("[")) && string(line) != "{"
	}
	return len(rest) > 0 && jx.Valid(line)
}

// readDocuments reads until the text ends or is too broken to go on. An error ends the whole file.
func (f *fileReader) readDocuments(text io.Reader) error {
	stream := openStream(text)
	defer stream.close()
	for stream.decoder.Next() != jx.Invalid || !stream.ended {
		var stop error
		err := items(stream.decoder, func() error {
			var report *Report
			if report, stop = f.reader.next(stream); stop == nil {
				stop = f.pass(report)
			}
			return stop
		})
		if err != nil && stop == nil {
			stop = stream.explain(err)
		}
		if _, unreadable := errors.AsType[*SourceError](stop); unreadable || errors.Is(stop, errManyDocuments) || errors.Is(stop, errManyFaults) {
			return stop
		}
		if stop != nil {
			return f.fault(stop)
		}
	}
	return nil
}

func (f *fileReader) pass(report *Report) error {
	if f.path != files.Stdin {
		report.folder = filepath.Dir(f.path)
	}
	err := report.identify()
	if err != nil && (!errors.Is(err, errCompanion) || f.path == files.Stdin) {
		return f.fault(err)
	}
	if f.documents++; f.documents > maxDocuments {
		return errManyDocuments
	}
	if err == nil {
		// A report that was exported from an index names its calls' chunks, and does not hold them.
		report.sample.Incomplete = len(report.ChunkIDs) > 0
		f.take(report.Digest())
	}
	if report.lacking != nil {
		return f.fault(report.lacking)
	}
	return nil
}

func (f *fileReader) fault(err error) error {
	if f.faults++; f.faults >= maxFaults {
		return errManyFaults
	}
	if len(f.named) == maxNamedFaults {
		f.unnamed++
		return nil
	}
	place := f.path
	if f.line > 0 {
		place = fmt.Sprintf("%s:%d", f.path, f.line)
	}
	// A long array of something else is named once.
	if err = files.Wrap(place, err); !slices.Contains(f.named, err.Error()) {
		f.named = append(f.named, err.Error())
		f.fail(err)
	}
	return nil
}

// beside reads the first of the named files, plain or gzip, that is near the report's own and that
// belongs to it. It returns nil if there is none.
func (r *Report) beside(belongs func(*Report) bool, names ...string) (*Report, error) {
	for _, name := range names {
		for _, path := range []string{filepath.Join(r.folder, name), filepath.Join(r.folder, name+".gz")} {
			if info, err := os.Stat(path); r.folder == "" || err != nil || !info.Mode().IsRegular() {
				continue
			}
			var other *Report
			err := files.Read(path, func(text io.Reader) (err error) {
				stream := openStream(text)
				defer stream.close()
				other, err = r.reader.next(stream)
				return err
			})
			if err != nil || belongs(other) {
				return other, files.Wrap(path, err)
			}
		}
	}
	return nil, nil
}
