package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, (*app).versionCommand) }

// release is set by the linker in "make dist".
var release string

// version falls back on what Go notes of the checkout.
func version() string {
	var noted string
	if build, ok := debug.ReadBuildInfo(); ok {
		noted = build.Main.Version
	}
	return cmp.Or(release, noted, "(devel)")
}

func versionLine() string {
	return fmt.Sprintf("malrisk %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		// It must work when the settings do not.
		PersistentPreRun: func(*cobra.Command, []string) {},
		Run:              func(*cobra.Command, []string) { fmt.Fprint(a.stdout, versionLine()) },
	}
}
