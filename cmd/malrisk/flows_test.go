package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"malrisk/connector/render"
	"malrisk/scoring"
	"malrisk/scoring/intrusion/intrusiontest"
)

func writeFlows(t *testing.T, name string, hosts ...intrusiontest.Host) []scoring.Flow {
	var lines bytes.Buffer
	flows, encoder := intrusiontest.Flows(hosts...), json.NewEncoder(&lines)
	for _, flow := range flows {
		_ = encoder.Encode(intrusiontest.Document(flow))
	}
	if err := os.WriteFile(name, lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return flows
}

func TestFlows(t *testing.T) {
	t.Chdir(t.TempDir())
	host := func(number byte, flows int, scans uint16) intrusiontest.Host {
		return intrusiontest.Host{Number: number, From: time.Unix(1.77e9, 0), Flows: flows, Scans: scans}
	}
	writeFlows(t, "train.ndjson", host(1, 400, 23), host(2, 400, 23))
	writeFlows(t, "clean.ndjson", host(5, 20, 0))
	flows := writeFlows(t, "new.ndjson", host(4, 20, 0), host(3, 30, 2323))
	const sheet = "id,Dst Port,Protocol,Flow Duration,Tot Fwd Pkts,Tot Bwd Pkts,TotLen Fwd Pkts,TotLen Bwd Pkts,Fwd Header Len,Bwd Header Len\n" +
		"=scan,23,6,0,1,0,0,0,40,0\n"
	if err := os.WriteFile("new.csv", []byte(sheet), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args string) outcome { return malrisk(t, strings.Fields("flows "+args)...) }

	trained := run("--train train.ndjson --save model.json --format json new.ndjson absent.csv").
		want(t, exitFailure, "absent.csv", "passed its trial", "missed 0 of 10 malicious")
	rows := decoded[[]render.FlowVerdict](t, trained)
	if len(rows) != len(flows) {
		t.Fatalf("%d verdicts on %d flows", len(rows), len(flows))
	}
	for i, row := range rows {
		if row.Event.ID != flows[i].ID || row.Malrisk.Flow.Malicious != (flows[i].Class != "benign") {
			t.Errorf("%+v is judged %+v", flows[i], row)
		}
	}

	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--model model.json --format json new.ndjson", 0, trained.stdout},
		{"--model model.json --malicious --format csv new.ndjson", 0, "malrisk.source.path\n3-0,"},
		{"--train train.ndjson --detector forest --format csv new.csv", 0, "'=scan,,,,23,true,"},
		{"--train new.ndjson --detector forest --save weak.json", 0, "will not use this model: too few"},
		{"--model model.json new.csv", exitFailure, "new.csv: these flows lack 1 of"},
		{"--model new.csv new.ndjson", exitFailure, "new.csv: not a whole flow model"},
		{"--train clean.ndjson new.ndjson", exitFailure, `20 labelled "benign" and 0`},
		{"new.ndjson", exitUsage, "train"},
		{"--train train.ndjson", exitUsage, "give a PATH"},
		{"--train train.ndjson --detector tree new.ndjson", exitUsage, "auto, forest, lstm or blend"},
		{"--train - -", exitUsage, "standard input"},
	} {
		run(c.args).want(t, c.status, c.want)
	}
}
