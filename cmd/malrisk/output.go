package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"malrisk/connector/render"
)

// output is a command's --format and --output.
type output struct {
	app    *app
	format render.Format
	path   string
}

func (a *app) outputFlags(command *cobra.Command) *output {
	out := &output{app: a, format: render.Table}
	command.Flags().VarP(&out.format, "format", "f", "table, json, ndjson, csv or html; else as the --output file ends")
	command.Flags().StringVarP(&out.path, "output", "o", "", "write the results to `FILE`")
	var names []string
	for _, format := range render.Formats {
		names = append(names, string(format))
	}
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)))
	command.PreRun = func(command *cobra.Command, _ []string) {
		byEnding := render.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(out.path), ".")))
		if !command.Flags().Changed("format") && slices.Contains(render.Formats, byEnding) {
			out.format = byEnding
		}
	}
	return out
}

func (o *output) print(results render.Printable) error {
	if o.path == "" || o.path == "-" {
		return o.printTo(o.app.stdout, results)
	}
	file, err := os.Create(o.path)
	if err != nil {
		return err
	}
	return errors.Join(o.printTo(file, results), file.Close())
}

func (o *output) printTo(destination io.Writer, results render.Printable) error {
	buffered, width := bufio.NewWriter(destination), terminalWidth(destination)
	out := render.Output{Writer: buffered, Format: o.format, Width: width, Color: width > 0 && os.Getenv("NO_COLOR") == ""}
	if err := results.Print(out); err != nil {
		return err
	}
	return buffered.Flush()
}

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(writer io.Writer) int {
	file, isFile := writer.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// progress shows a bar on a terminal until done is called. A total of -1 is unknown.
func (a *app) progress(task string, total int64) (advance func(int64), done func()) {
	if terminalWidth(a.stderr) == 0 || total == 0 {
		return func(int64) {}, func() {}
	}
	bar := progressbar.NewOptions64(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(task),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	// A bar that cannot be drawn is no reason to stop the work.
	return func(n int64) { _ = bar.Add64(n) }, func() { _ = bar.Finish() }
}
