package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestClassify(t *testing.T) {
	t.Chdir(t.TempDir())
	var labelled strings.Builder
	for i := range 60 {
		label, call := [2]string{"Benign", "Worms"}[i%2], [2]string{"DrawText", "CopyFile"}[i%2]
		fmt.Fprintf(&labelled, `{"id":"%d","label":%q,"counts":{"NtClose":%d,%q:2}}`+"\n", i, label, 1+i, call)
	}
	for name, text := range map[string]string{
		"train.ndjson": labelled.String(),
		"new.ndjson":   `{"id":"a","label":"Benign","counts":{"ntclose":4,"copyfile":2}}` + "\n" + `{"id":"b","calls":["Beep"]}` + "\n",
		"bad.ndjson":   "{\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(args string) (status int, stdout, stderr string) {
		var out, messages strings.Builder
		status = execute(t.Context(), strings.Fields("classify "+args), &out, &messages)
		return status, out.String(), messages.String()
	}

	status, stdout, stderr := run("--train train.ndjson --explain --format json new.ndjson bad.ndjson")
	var rows []classifyRow
	if err := json.Unmarshal([]byte(stdout), &rows); err != nil || len(rows) != 2 || status != exitFailure || !strings.Contains(stderr, "bad.ndjson") {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}
	if a := rows[0]; a.ID != "a" || a.Label != "Worms" || a.Confidence < 0.9 || a.Abstained || a.DecidedBy[0].Name != "copyfile" {
		t.Errorf("a familiar trace: %+v", a)
	}
	if b := rows[1]; b.Label == "" || !b.Abstained {
		t.Errorf("an unfamiliar trace: %+v", b)
	}

	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--train train.ndjson --classifier svm --format csv new.ndjson", 0, "id,label,confidence,abstained,reason\na,Worms,"},
		{"new.ndjson", exitUsage, `"train" not set`},
		{"--train train.ndjson --classifier tree new.ndjson", exitUsage, "forest, svm, mlp, cnn, auto"},
		{"--train - -", exitUsage, "standard input"},
		{"--train new.ndjson new.ndjson", exitFailure, "needs two different labels"},
		{"--train train.ndjson --verdicts none.csv new.ndjson", exitFailure, "none.csv"},
	} {
		if status, stdout, stderr := run(c.args); status != c.status || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%s: status %d\n%s%s", c.args, status, stdout, stderr)
		}
	}
}
