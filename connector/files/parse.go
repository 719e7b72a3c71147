package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"malrisk/connector/overlap"
)

// A batch of lines ends at either bound. A longer line than that is streamed.
const (
	batchBytes = 1 << 20
	batchLines = 256
)

// ParseLines calls parse for each line that is not blank, on all cores, and take for what it emits,
// in the file's order. Lines are numbered from 1. The first error ends the file.
func ParseLines[T any](text *bufio.Reader, parse func(line io.Reader, number int, emit func(T) error) error, take func(T) error) error {
	return overlap.Pipe(context.Background(), func(_ context.Context, emit func([]T) error) error {
		batch := lineBatch[T]{parse: parse, emit: emit}
		err := eachLine(text, batch.add)
		return cmp.Or(batch.flush(), err)
	}, func(items []T) (err error) {
		for i := 0; i < len(items) && err == nil; i++ {
			err = take(items[i])
		}
		return err
	})
}

type lineBatch[T any] struct {
	parse func(io.Reader, int, func(T) error) error
	emit  func([]T) error
	text  bytes.Buffer
	lines []heldLine
}

type heldLine struct{ number, start, end int }

func (b *lineBatch[T]) add(number int, line io.Reader) error {
	start := b.text.Len()
	if size, err := b.text.ReadFrom(io.LimitReader(line, batchBytes)); size == batchBytes || err != nil {
		// parse meets the reader's failure too, after the text that came before it.
		whole := io.MultiReader(bytes.NewReader(b.text.Bytes()[start:]), line)
		if err := b.flush(); err != nil {
			return err
		}
		return b.parse(whole, number, func(item T) error { return b.emit([]T{item}) })
	}
	if b.lines = append(b.lines, heldLine{number, start, b.text.Len()}); b.text.Len() < batchBytes && len(b.lines) < batchLines {
		return nil
	}
	return b.flush()
}

func (b *lineBatch[T]) flush() error {
	parsed, err := overlap.Map(b.lines, func(line heldLine) (items []T, err error) {
		err = b.parse(bytes.NewReader(b.text.Bytes()[line.start:line.end]), line.number, func(item T) error {
			items = append(items, item)
			return nil
		})
		return items, err
	})
	b.text.Reset()
	b.lines = b.lines[:0]
	return cmp.Or(b.emit(slices.Concat(parsed...)), err)
}
