package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

// hostileNames has each name as a report writes it, and as people must see it.
var hostileNames = [][2]string{
	{`<script>console.log(1)</script>`}, {`</script><img src=/fetched>`}, {`"><svg onload=console.log(1)>`}, {`<!--<script>`},
	{`javascript:console.log(1)`}, {`=cmd|' /C calc'!A0`}, {` @SUM(1)`}, {`+1`}, {`-1`}, {`a;"=1+1`},
	{"\x1b[2J\x1b]0;x\a", `\x1b[2J\x1b]0;x\a`}, {"\u009b2J", `\u009b2J`}, {"a\r\n=1\t=2", `a\r\n=1\t=2`}, {"cod\u202efdp.exe", `cod\u202efdp.exe`},
}

func seenAs(name [2]string) string { return cmp.Or(name[1], name[0]) }

// hostileFiles puts each name wherever text is shown: as a file's name, a family, a task, a signature,
// a rule's example, a trace's id and label, and a host.
func hostileFiles(t *testing.T) (reports, traces, events string) {
	for i, name := range hostileNames {
		quoted, err := json.Marshal(name[0])
		if err != nil {
			t.Fatal(err)
		}
		for twin := range 2 {
			reports += fmt.Sprintf(`{"info":{"id":%[1]s,"version":"2.4-CAPE","started":"2026-03-0%[4]d 10:00:00"},"malscore":1,"detections":%[1]s,`+
				`"target":{"file":{"name":%[1]s,"sha256":"%063[2]d%[4]d"}},"signatures":[{"name":%[1]s},{"name":"injection_runpe"}],`+
				`"behavior":{"processes":[{"calls":[{"api":"Call%[2]c"},{"api":"RegSetValueExW","arguments":[{"name":"FullName",`+
				`"value":"HKEY_CURRENT_USER\\Software\\Microsoft\\Windows\\CurrentVersion\\Run\\%[3]s}]}]}]}}`+"\n", quoted, 'a'+i, quoted[1:], twin+1)
			traces += fmt.Sprintf(`{"id":%s,"label":%[1]s,"counts":{"call%d":1,"ntclose":%d}}`+"\n", quoted, i, 1+twin)
		}
		events += fmt.Sprintf(`{"@timestamp":"2026-03-02T11:00:00Z","host":{"name":%s},"event":{"category":["process"],"type":["start"]},`+
			`"process":{"name":%[1]s,"executable":%[1]s,"command_line":%[1]s,"hash":{"sha256":"%063d1"}}}`+"\n", quoted, 'a'+i)
	}
	folder := tempFiles(t, "reports.ndjson", reports, "traces.ndjson", traces, "events.ndjson", events)
	return folder + "/reports.ndjson", folder + "/traces.ndjson", folder + "/events.ndjson"
}

func hostileCommands(t *testing.T) map[string][]string {
	reports, traces, events := hostileFiles(t)
	return map[string][]string{
		"score": {"score", reports}, "explain": {"explain", reports}, "hosts": {"hosts", reports, events}, "cluster": {"cluster", traces},
		"eval": {"eval", "--classifier", "svm", traces},
	}
}

func TestHostileTextStaysTextInATerminal(t *testing.T) {
	for command, args := range hostileCommands(t) {
		got := malrisk(t, args...).want(t, 0)
		if at := strings.IndexFunc(got.stdout+got.stderr, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); at >= 0 {
			t.Errorf("%s prints %.40q", command, (got.stdout + got.stderr)[at:])
		}
		if got.want(t, 0, `\x1b[2`); command == "score" && strings.Count(got.stdout, "\n") != 1+2*len(hostileNames) {
			t.Errorf("a name has broken its row:\n%s", got.stdout)
		}
	}
}

func TestHostileTextStaysTextInASpreadsheet(t *testing.T) {
	formula := regexp.MustCompile(`(^|;)[\s"]*[-=+@]|[\x00-\x1f]`)
	for command, args := range hostileCommands(t) {
		got := malrisk(t, append(args, "--format", "csv")...).want(t, 0)
		records, err := csv.NewReader(strings.NewReader(got.stdout)).ReadAll()
		if err != nil || len(records) < 2 {
			t.Fatalf("%s: %v in %s", command, err, got.stdout)
		}
		cells := slices.Concat(records...)
		if i := slices.IndexFunc(cells, formula.MatchString); i >= 0 {
			t.Errorf("%s has the cell %q", command, cells[i])
		}
		if command == "score" && !slices.Contains(cells, `'=cmd|' /C calc'!A0`) {
			t.Errorf("the name is lost:\n%s", got.stdout)
		}
	}
}

func TestHostileTextStaysTextInABrowser(t *testing.T) {
	commands := hostileCommands(t)
	for command, column := range map[string]string{"score": "sample", "eval": "sample", "cluster": "id", "hosts": "host"} {
		t.Run(command, func(t *testing.T) {
			got := inBrowser[struct {
				Names, Foreign []string
				Text           string
			}](t, malrisk(t, append(commands[command], "--format", "html")...).want(t, 0).stdout, `
				enter(all(".pager select")[0], "100");
				all("tr[aria-expanded=false]").forEach(row => row.click());
				const foreign = all("body *").filter(node => node.matches("img, iframe, [onload], [src], [href]:not(nav a)"));
				const scripts = all("script:not([type='application/json'])").slice(1);
				return {names: column("`+column+`"), foreign: [...foreign, ...scripts].map(node => node.outerHTML), text: page.body.innerText};`)
			if len(got.Foreign) > 0 || strings.ContainsAny(got.Text, "\x1b\u009b\u202e") {
				t.Errorf("elements %q in the text %q", got.Foreign, got.Text)
			}
			wanted := hostileNames
			if command == "hosts" {
				wanted = wanted[1:2] // A host's name is normalised, which changes most of the others.
			}
			for _, name := range wanted {
				if !slices.Contains(got.Names, seenAs(name)) {
					t.Errorf("%s is not among %q", seenAs(name), got.Names)
				}
			}
		})
	}
}

func TestPagePolicyStopsWhatEscapingMissed(t *testing.T) {
	page := malrisk(t, "score", "-f", "html", tempFiles(t, "r.json", reportOf(1))).want(t, 0).stdout
	page = strings.Replace(page, "<main>", `<main><img src="/fetched"><script>document.title = "ran"</script>`, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fmt.Fprint(w, page); r.URL.Path != "/" {
			t.Errorf("the page fetched %s", r.URL)
		}
	}))
	defer server.Close()
	if dom, log := chromium(t, server.URL); !strings.Contains(dom, "<title>Malware risk report") || strings.Count(log, "Content Security Policy") < 2 {
		t.Errorf("%.500s\n%s", dom, log)
	}
}
