package main

import (
	"fmt"
	"strings"
	"testing"

	"malrisk/connector/render"
)

// useTraces works in a folder with labelled traces, of which the odd ones are worms, and two others.
func useTraces(t *testing.T, further ...string) {
	var labelled strings.Builder
	for i := range 60 {
		label, call := [2]string{"Benign", "Worms"}[i%2], [2]string{"DrawText", "CopyFile"}[i%2]
		fmt.Fprintf(&labelled, `{"id":"%d","label":%q,"counts":{"NtClose":%d,%q:2}}`+"\n", i, label, 1+i, call)
	}
	others := `{"id":"a","label":"Benign","counts":{"ntclose":4,"copyfile":2}}` + "\n" + `{"id":"b","calls":["Beep"]}` + "\n"
	t.Chdir(tempFiles(t, append(further, "train.ndjson", labelled.String(), "new.ndjson", others)...))
}

func TestClassify(t *testing.T) {
	useTraces(t, "bad.ndjson", "{\n")
	run := func(args string) outcome { return malrisk(t, strings.Fields("classify "+args)...) }
	rows := decoded[[]render.Guess](t, run("--train train.ndjson --explain --format json new.ndjson bad.ndjson").want(t, exitFailure, "bad.ndjson"))
	if a := rows[0]; a.ID != "a" || a.Label != "Worms" || a.Confidence < 0.9 || a.Abstained || a.DecidedBy[0].Name != "copyfile" {
		t.Errorf("a familiar trace: %+v", a)
	}
	if b := rows[1]; len(rows) != 2 || b.Label == "" || !b.Abstained {
		t.Errorf("an unfamiliar trace: %+v", rows[1:])
	}
	run("--train train.ndjson --classifier SVM --format csv new.ndjson").want(t, 0, "id,label,confidence,abstained,reason\na,Worms,")
	run("new.ndjson").want(t, exitUsage, `"train" not set`)
	run("--train train.ndjson --classifier off new.ndjson").want(t, exitUsage, "forest, svm, mlp, cnn or auto")
	run("--train - -").want(t, exitUsage, "standard input")
	run("--train= new.ndjson").want(t, exitUsage, "--train needs a value")
	run("--train new.ndjson new.ndjson").want(t, exitFailure, "needs two different labels")
	run("--train train.ndjson --verdicts none.csv new.ndjson").want(t, exitFailure, "none.csv")
}

func TestClassifyFollowsTheSettingsAndVerdictsOutrankLabels(t *testing.T) {
	verdicts := "id,label\n0,pending\n"
	for i := 1; i < 60; i += 2 {
		verdicts += fmt.Sprintf("%d,Ours\n", i)
	}
	useTraces(t, "verdicts.csv", verdicts)
	t.Setenv("MALRISK_LEARNING_VERDICTS", "verdicts.csv")
	t.Setenv("MALRISK_LEARNING_CLASSIFIER", "off")
	malrisk(t, "classify", "--train", "train.ndjson", "-f", "csv", "new.ndjson").want(t, 0, "\na,Ours,", "60 of 60 samples, with 2 labels")
}
