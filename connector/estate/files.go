// Package estate ties Beats events to samples: it profiles traffic and scores hosts, from files
// and as the connector's jobs.
package estate

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"malrisk/connector/beats"
	"malrisk/connector/files"
	"malrisk/scoring"
)

// Source passes each of its observations to use, one at a time.
type Source func(use func(*scoring.Observation)) error

// Files reads event files on all cores.
type Files struct {
	Found []files.File
	// Done is told of each file once, with the error if it had one. It is called concurrently.
	Done func(files.File, error)
	// Tally accounts for the documents of the last reading.
	Tally beats.Tally
}

// Source returns the files as a source, which may be read more than once.
func (f *Files) Source(ctx context.Context, flowsOnly bool) Source {
	done := f.Done
	return func(use func(*scoring.Observation)) error {
		var turn sync.Mutex
		f.Tally = beats.Tally{}
		defer func() { done = func(files.File, error) {} }()
		return files.Each(ctx, f.Found, func(_ int, file files.File) {
			parser := beats.Parser{FlowsOnly: flowsOnly}
			done(file, files.Read(file.Path, func(text io.Reader) error {
				return parser.Read(text, func(o *scoring.Observation) {
					turn.Lock()
					defer turn.Unlock()
					use(o)
				})
			}))
			turn.Lock()
			defer turn.Unlock()
			f.Tally.Add(parser.Tally)
		})
	}
}

// glance is how much of a file is read to tell events from reports.
const glance = 256 << 10

// Sort tells event files from the rest, which should be reports. A pipe can be read only once, so
// it is copied into the spool folder.
func Sort(found []files.File, spool string, fail func(error)) (reports []string, events []files.File) {
	for _, file := range found {
		name := file.Path
		var start []byte
		err := rereadable(&file, spool)
		if err == nil {
			err = files.Read(file.Path, func(text io.Reader) error {
				start, _ = io.ReadAll(io.LimitReader(text, glance)) // the reading proper reports a fault
				return nil
			})
		}
		switch {
		case err != nil:
			fail(files.Wrap(name, err))
		case beats.Recognise(start):
			events = append(events, file)
		default:
			reports = append(reports, file.Path)
		}
	}
	return reports, events
}

func rereadable(file *files.File, spool string) error {
	if info, err := os.Stat(file.Path); file.Path != files.Stdin && (err != nil || info.Mode().IsRegular()) {
		return err
	}
	copied, err := os.CreateTemp(spool, "piped-input-")
	if err != nil {
		return err
	}
	err = files.Read(file.Path, func(text io.Reader) (err error) {
		file.Size, err = io.Copy(copied, text)
		return err
	})
	file.Path = copied.Name()
	return errors.Join(err, copied.Close())
}
