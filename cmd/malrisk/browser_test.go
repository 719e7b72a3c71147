package main

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// driverPage opens the page in a frame and works it from outside, since its policy admits no script
// of ours. The body of a function is put in, and what that returns is printed.
const driverPage = `<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,"><pre></pre>
<script>
const started = performance.now();
function drive(frame) {
	const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
	const texts = selector => all(selector).map(node => node.textContent);
	const named = (selector, text) => all(selector).find(node => node.textContent === text);
	const enter = (node, value) => { node.value = value; node.dispatchEvent(new Event("input")); };
	const column = name => [...page.querySelector(".grid").querySelectorAll('td[data-name="' + name + '"]')].map(node => node.textContent);
	let result;
	try { result = {value: (() => { %s })()}; } catch (error) { result = {error: error.stack}; }
	document.querySelector("pre").textContent = JSON.stringify(result);
}
</script><iframe src="/page" width="1300" height="900" onload="drive(this)"></iframe>`

// inBrowser returns what script returns in headless Chromium. The page must fetch and log nothing,
// which a script error or a breach of its policy would.
func inBrowser[T any](t testing.TB, page, script string) T {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			fmt.Fprintf(w, driverPage, script)
		case "/page":
			fmt.Fprint(w, page)
		default:
			t.Errorf("the page fetched %s", r.URL)
		}
	}))
	defer server.Close()
	dom, log := chromium(t, server.URL)
	for _, line := range regexp.MustCompile(`:CONSOLE.*`).FindAllString(log, -1) {
		t.Errorf("the page logged %s", line)
	}
	var result struct {
		Value T
		Error string
	}
	printed := regexp.MustCompile(`(?s)<pre>(.*?)</pre>`).FindStringSubmatch(dom)
	if printed == nil {
		t.Fatalf("Chromium printed no page:\n%s", log)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(printed[1])), &result); err != nil || result.Error != "" {
		t.Fatalf("%v %s in %.2000s", err, result.Error, printed[1])
	}
	return result.Value
}

func chromium(t testing.TB, url string) (dom, log string) {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("chromium is not on PATH")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--enable-logging=stderr", "--user-data-dir=" + t.TempDir(), "--dump-dom", url,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, 10*time.Second
	if err := command.Run(); err != nil {
		t.Fatalf("chromium: %v\n%s", err, &stderr)
	}
	return stdout.String(), stderr.String()
}
