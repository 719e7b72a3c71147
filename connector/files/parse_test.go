package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func measure(line io.Reader, number int, emit func(string) error) error {
	content, err := io.ReadAll(line)
	return errors.Join(emit(fmt.Sprint(number, ":", len(content))), err)
}

func TestLinesOfAnyLengthKeepTheirOrderAndNumbers(t *testing.T) {
	var text strings.Builder
	var want, got []string
	for i := range 3 * batchLines {
		size := map[int]int{5: batchBytes - 1, 6: batchBytes, 300: 3 * batchBytes}[i] + i%2
		text.WriteString(strings.Repeat("x", size) + "\n")
		if size > 0 {
			want = append(want, fmt.Sprint(i+1, ":", size+1))
		}
	}
	err := ParseLines(bufio.NewReader(strings.NewReader(text.String())), measure, func(item string) error { got = append(got, item); return nil })
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLinesBeforeAFailedReadAreTaken(t *testing.T) {
	broken := errors.New("broken")
	var got []string
	text := io.MultiReader(strings.NewReader("one\ntwo\nthree"), iotest.ErrReader(broken))
	err := ParseLines(bufio.NewReader(text), measure, func(item string) error { got = append(got, item); return nil })
	if !errors.Is(err, broken) || !slices.Equal(got, []string{"1:4", "2:4", "3:5"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestALineOfManyItemsKeepsItsPlace(t *testing.T) {
	eachLetter := func(line io.Reader, _ int, emit func(byte) error) error {
		content, err := io.ReadAll(line)
		for i := 0; i < len(content) && err == nil; i++ {
			err = emit(content[i])
		}
		return err
	}
	text := "ab\n" + strings.Repeat("cde", lineItems) + "\nf\n"
	var got []byte
	err := ParseLines(bufio.NewReader(strings.NewReader(text)), eachLetter, func(letter byte) error { got = append(got, letter); return nil })
	if err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}
