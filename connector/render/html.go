package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var (
	//go:embed page/page.html
	pageLayout string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

// page is one self-contained HTML document.
type page struct {
	Title, Lead string
	Tiles       []tile
	Sections    []*section
}

// tile is a headline figure. Class is a level, or a series of a plot.
type tile struct{ Value, Name, Note, Class string }

// section shows whichever of its parts are set. Two Half sections share a row.
type section struct {
	Title, Note string
	Half        bool
	Plot        *plot
	Bubbles     []bubble
	Table       *fixedTable
	Grid        *grid
	// Heats are shown one at a time.
	Heats []*heat
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	// A browser hashes these with plain line ends, whatever a checkout on Windows made of them.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	// The policy lets nothing be fetched, nothing run but our script, and no text become markup.
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'; "+
		"require-trusted-types-for 'script'", hashSource(style), hashSource(script))
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"text":   Printed,
		"policy": func() string { return policy },
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
	}).Parse(pageLayout))
})

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (p *page) add(sections ...*section) { p.Sections = append(p.Sections, sections...) }

// print leaves out the sections that are nil.
func (p page) print(out Output) error {
	p.Sections = slices.DeleteFunc(p.Sections, func(s *section) bool { return s == nil })
	return pageTemplate().Execute(out, p)
}

func (r Results[T]) printHTML(out Output) error {
	return page{Title: r.Title, Sections: []*section{{Grid: r.grid(r.csvOnlyFacts)}}}.print(out)
}

// prose is Sprintf with the thousands marked.
func prose(format string, args ...any) string { return english().Sprintf(format, args...) }

var english = sync.OnceValue(func() *message.Printer { return message.NewPrinter(language.English) })

func quantity(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return prose("%d %s", n, many)
}
