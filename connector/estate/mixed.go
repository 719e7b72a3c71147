package estate

import (
	"errors"
	"io"
	"os"

	"malrisk/connector/beats"
	"malrisk/connector/files"
)

// glance is how much of a file is read to tell events from reports.
const glance = 256 << 10

// Separate tells event files from the rest, which should be reports. A pipe can be read only once, so
// it is copied into the spool folder.
func Separate(found []files.File, spool string, fail func(error)) (reports []string, events []files.File) {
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
