package sandbox

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-faster/jx"
)

// cuckoo3 writes a report for each task, task_N/report.json, which its API calls "post". What was
// analysed, and when, is in analysis.json in the folder above; the static findings are in pre.json.
var cuckoo3 = format{
	name: "cuckoo3",
	facts: append(fileFacts("target"), "target.filename", "target.filetype", "target.url",
		"id", "analysis_id", "task_id", "score", "created_on", "created_on.__isodt__", "selected", "identified"),
	sections: map[string]section{
		"families":                           readDetection,
		"virustotal.avs":                     (*Report).readLabels,
		"signatures.tags":                    readSignatureCategories,
		"signatures.family":                  readSignatureFamily,
		"signatures.ttps.id":                 readSignatureTechniques,
		"processes.commandline":              readCommand,
		"processes.process_list.commandline": readCommand,
		"network.host":                       readHosts,
		"network.domain":                     readHosts,
		"network.dns.query.name":             readHosts,
		"network.http.request.url":           readURLs,
		"network.tcp.srcip":                  readSender,
		"network.udp.srcip":                  readSender,
		"settings":                           noted,
	},
	recognises: func(r *Report) bool {
		return isCuckoo3Task(r) || r.facts["analysis_id"] != "" && !r.seen["info"] && !r.seen["behavior"] ||
			r.seen["created_on"] && r.seen["settings"] || r.seen["selected"] && r.seen["identified"]
	},
	settle: settleCuckoo3,
}

// isCuckoo3Task looks for an id such as 20260301-AB12CD_1; Cuckoo 2's is a number.
func isCuckoo3Task(r *Report) bool {
	return strings.Contains(r.facts["task_id"], "_") && r.seen["signatures"]
}

func readSignatureFamily(r *Report, d *jx.Decoder) error {
	return eachText(d, func(family string) { r.signature.Categories = listed(r.signature.Categories, familyTag+family) })
}

func settleCuckoo3(r *Report) error {
	if !isCuckoo3Task(r) {
		return errCompanion
	}
	r.sample.Run.Task, r.sample.Run.Score = r.facts["task_id"], r.numberFact("score")
	id, _, _ := strings.Cut(r.sample.Run.Task, "_")
	analysis, badAnalysis := r.beside(func(other *Report) bool { return other.facts["id"] == id }, "analysis.json", "../analysis.json")
	static, badStatic := r.beside(func(other *Report) bool { return other.facts["analysis_id"] == id }, "pre.json", "../pre.json")
	r.lacking = cmp.Or(badAnalysis, badStatic)
	if static != nil {
		r.sample.AVLabels = static.sample.AVLabels
		r.sample.Signatures = append(r.sample.Signatures, static.sample.Signatures...)
	}
	r.nameFamilies()
	if analysis == nil {
		r.lacking = cmp.Or(r.lacking, errors.New("scored without hash or time: Cuckoo3's analysis.json is not beside it or in the folder above"))
		return nil
	}
	facts := analysis.facts
	r.started, r.zone = cmp.Or(facts["created_on"], facts["created_on.__isodt__"]), time.UTC
	target := &r.sample.Target
	target.File = analysis.fileAt("target")
	target.Name, target.Type, target.URL = facts["target.filename"], facts["target.filetype"], facts["target.url"]
	return nil
}
