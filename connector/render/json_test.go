package render

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONInBatchesIsWhatOneEncodingGives(t *testing.T) {
	for _, count := range []int{0, 1, 512, 1100} {
		rows := []map[string][]int{}
		for i := range count {
			rows = append(rows, map[string][]int{"é<": {i}, "none": {}})
		}
		var array, lines strings.Builder
		for format, into := range map[Format]*strings.Builder{JSON: &array, NDJSON: &lines} {
			if err := (Results[map[string][]int]{Rows: rows}).Print(Output{Writer: into, Format: format}); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := json.MarshalIndent(rows, "", "  "); array.String() != string(want)+"\n" {
			t.Errorf("%d rows give %.200s", count, array.String())
		}
		var want strings.Builder
		for _, row := range rows {
			_ = json.NewEncoder(&want).Encode(row)
		}
		if lines.String() != want.String() {
			t.Errorf("%d rows give the lines %.200s", count, lines.String())
		}
	}
}
