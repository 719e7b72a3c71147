package mappings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// dashboard is an entry of kibana/dashboards.yaml, which explains the keys.
type dashboard struct {
	Title, Description, From string
	Panels                   []panel
}

type panel struct {
	Title, Description, Chart, Index string
	Where                            condition
	Width, Height                    int
	// By and Values are for Lens; Columns and Sort are for a list.
	By            []string
	Values        []value
	Columns, Sort []string
}

const listChart = "list"

var dashboards = loadKibana[[]dashboard]("dashboards.yaml")

func slug(title string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(title, ",", ""))), "-")
}

func (e edition) savedObjects() []SavedObject {
	var views, searches, boards []SavedObject
	shown := map[string]bool{}
	for _, board := range dashboards() {
		for _, panel := range board.Panels {
			if shown[panel.Index] = true; panel.Chart == listChart {
				searches = append(searches, e.savedSearch(panel))
			}
		}
		boards = append(boards, e.dashboard(board))
	}
	for _, index := range Indices() {
		if shown[index.Name] {
			views = append(views, e.dataView(index))
		}
	}
	return slices.Concat(views, searches, boards)
}

func (e edition) savedSearch(p panel) SavedObject {
	const viewReference = "kibanaSavedObjectMeta.searchSourceJSON.index"
	order, widths := [][]string{}, object{}
	for _, key := range p.Sort {
		order = append(order, strings.Fields(key))
	}
	for _, field := range p.Columns {
		if width := looks()[field].Width; width > 0 {
			widths[field] = object{"width": width}
		}
	}
	source := object{"query": p.Where.query(), "filter": []any{}, "indexRefName": viewReference}
	return newSavedObject(SavedSearch, e.id(slug(p.Title)), object{
		"title": e.title(p.Title), "description": p.Description, "columns": p.Columns, "sort": order, "grid": object{"columns": widths},
		"kibanaSavedObjectMeta": object{"searchSourceJSON": jsonText(source)},
	}, Reference{viewReference, DataView, e.id(p.Index)})
}

func (e edition) dashboard(board dashboard) SavedObject {
	var layout grid
	panels := []object{layout.place("links", gridWidth, 4, e.links(board))}
	var references []Reference
	for _, p := range board.Panels {
		id := slug(p.Title)
		content, reference := e.panel(id, p)
		content["title"] = p.Title
		width, height := p.size()
		reference.Name = id + ":" + reference.Name
		panels, references = append(panels, layout.place(id, width, height, content)), append(references, reference)
	}
	return newSavedObject(Dashboard, e.dashboardID(board), object{
		"title": e.title(board.Title), "description": board.Description, "version": 1, "panelsJSON": jsonText(panels),
		"timeRestore": true, "timeFrom": board.From, "timeTo": "now", "refreshInterval": object{"pause": true, "value": 60_000},
		"optionsJSON":           jsonText(object{"useMargins": true, "syncColors": false, "syncCursor": true, "syncTooltips": false, "hidePanelTitles": false}),
		"kibanaSavedObjectMeta": object{"searchSourceJSON": jsonText(object{"query": condition{}.query(), "filter": []any{}})},
	}, references...)
}

func (e edition) dashboardID(board dashboard) string { return e.id(slug(board.Title) + "-dashboard") }

func (e edition) panel(id string, p panel) (object, Reference) {
	// A metric shows its title itself.
	config := object{"enhancements": object{}, "hidePanelTitles": p.Chart == metricChart, "description": p.Description}
	if p.Chart == listChart {
		reference := Reference{"panel_" + id, SavedSearch, e.id(id)}
		return object{"type": SavedSearch, "panelRefName": reference.Name, "embeddableConfig": config}, reference
	}
	reference := Reference{"indexpattern-datasource-layer-" + layerID, DataView, e.id(p.Index)}
	config["attributes"] = p.lens(reference)
	return object{"type": "lens", "embeddableConfig": config}, reference
}

// links is a line of Markdown that leads to the edition's other dashboards.
func (e edition) links(current dashboard) object {
	var links []string
	for _, board := range dashboards() {
		link := fmt.Sprintf("[%s](#/view/%s)", board.Title, e.dashboardID(board))
		if board.Title == current.Title {
			link = "**" + board.Title + "**"
		}
		links = append(links, link)
	}
	return object{"type": "visualization", "embeddableConfig": object{"enhancements": object{}, "hidePanelTitles": true, "savedVis": object{
		"type": "markdown", "title": "", "description": "", "uiState": object{}, "data": object{"aggs": []any{}, "searchSource": object{}},
		"params": object{"fontSize": 12, "markdown": strings.Join(links, " | ") + "\n\n" + current.Description},
	}}}
}

const gridWidth = 48

func (p panel) size() (width, height int) {
	width, height = gridWidth/2, 14
	switch p.Chart {
	case metricChart:
		width, height = gridWidth/4, 6
	case listChart:
		width, height = gridWidth, 18
	}
	return cmp.Or(p.Width, width), cmp.Or(p.Height, height)
}

// grid lays panels out in rows, from left to right.
type grid struct{ x, y, bottom int }

func (g *grid) place(id string, width, height int, panel object) object {
	if g.x+width > gridWidth {
		g.x, g.y = 0, g.bottom
	}
	// The version keeps Kibana from migrating the panel as if it were older than its shape.
	panel["panelIndex"], panel["version"], panel["gridData"] = id, "8.10.2", object{"i": id, "x": g.x, "y": g.y, "w": width, "h": height}
	g.x, g.bottom = g.x+width, max(g.bottom, g.y+height)
	return panel
}

// StartPage is the path, within the space, of the first dashboard.
func (s Site) StartPage() string {
	return "/app/dashboards#/view/" + edition{s.Prefix, s.Space}.dashboardID(dashboards()[0])
}
