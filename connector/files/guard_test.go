package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileOfBlankLinesIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "blank.csv")
	if err := os.WriteFile(path, []byte(strings.Repeat("\n", freeLines+1<<20)), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadAll(path); !errors.Is(err, errShortLines) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyALargeFileThatUnpacksTooFarIsRefused(t *testing.T) {
	for _, test := range []struct {
		stored, unpacked int64
		want             error
	}{{1 << 20, 1 << 30, nil}, {100 << 20, 10 << 30, nil}, {3 << 20, 3 << 30, errBomb}} {
		text := &guard{meter: meter{source: strings.NewReader("more"), size: test.unpacked}, stored: &meter{size: test.stored}}
		if _, err := io.ReadAll(text); !errors.Is(err, test.want) {
			t.Errorf("%v: got %v", test, err)
		}
	}
}
