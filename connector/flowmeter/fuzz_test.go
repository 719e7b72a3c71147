package flowmeter

import (
	"strings"
	"testing"

	"malrisk/scoring/intrusion"
)

func FuzzRead(f *testing.F) {
	const sheet = "Src IP,Src Port,Dst IP,Dst Port,Protocol,Timestamp,Flow Duration,Total Fwd Packet,Total Bwd packets," +
		"Total Length of Fwd Packet,Total Length of Bwd Packet,Flow Bytes/s,Label\n" +
		"10.0.0.1,5000,203.0.113.9,443,6,2026-03-01 00:30:00,1500,3,2,120,80,Infinity,BENIGN\n"
	f.Add(sheet)
	f.Add("Title\r\n" + strings.ReplaceAll(sheet, ",", `;`) + `"a";;`)
	f.Add(`{"@timestamp": "2026-03-01T00:30:00Z", "source": {"ip": "10.0.0.1", "bytes": 1}, "destination.ip": "203.0.113.9"}`)
	f.Fuzz(func(t *testing.T, content string) {
		var set intrusion.Set
		if err := Read(strings.NewReader(content), &set); err == nil && len(set.Flows) == 0 {
			t.Error("neither flows nor an error")
		}
	})
}
