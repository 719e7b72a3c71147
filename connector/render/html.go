package render

import "html/template"

const plainPage = `<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{{.Title}}</title>
<table>{{range .Cells}}<tr>{{range .}}<td>{{.}}</td>{{end}}</tr>{{end}}</table></html>`

func (r Results[T]) printHTML(out Output) error {
	cells := make([][]string, 1+len(r.Rows))
	for _, column := range r.tableColumns() {
		cells[0] = append(cells[0], column.Name)
		for i, row := range r.Rows {
			text, _ := cell(column.Value(row), column.Digits)
			cells[1+i] = append(cells[1+i], text)
		}
	}
	return template.Must(template.New("page").Parse(plainPage)).Execute(out, map[string]any{"Title": r.Title, "Cells": cells})
}
