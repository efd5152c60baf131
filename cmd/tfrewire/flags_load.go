package main

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	flagFormat     = "format"
	flagConfig     = "config"
	flagVar        = "var"
	flagVarFile    = "var-file"
	flagMatchByKey = "match-by-key"
	flagSourceMap  = "source-map"
	flagEnv        = "env"
	flagOnly       = "only"

	formatText = "text"
	formatJSON = "json"
)

// commonFlags are the flags of every command that reads a repository. The first format is the default.
func commonFlags(formats ...string) []cli.Flag {
	if len(formats) == 0 {
		formats = []string{formatText, formatJSON}
	}
	return []cli.Flag{
		&cli.StringFlag{Name: flagFormat, Value: formats[0],
			Usage: "print the result as `" + strings.Join(formats, "|") + "`",
			Action: func(c *cli.Context, format string) error {
				if slices.Contains(formats, format) {
					return nil
				}
				return cli.Misuse(c, "Unknown format", "--format takes %s, not %q.", strings.Join(formats, ", "),
					format)
			}},
		&cli.StringFlag{Name: flagConfig, Usage: "read the config from `FILE`", DefaultText: config.FileName},
		&cli.StringSliceFlag{Name: flagVar, Usage: "give every unit's module the variable `NAME=VALUE`"},
		&cli.StringSliceFlag{Name: flagVarFile, Usage: "give every unit's module the variables in `FILE`"},
		&cli.BoolFlag{Name: flagMatchByKey, Usage: "where a bucket is not known offline, match by the key alone"},
		&cli.StringSliceFlag{
			Name:  flagSourceMap,
			Usage: "read another repository's modules from a local clone: `URL=DIR`",
		},
	}
}

// scopeFlags narrow a command to some units.
func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: flagEnv, Usage: "only the units of the environment `E`, by path or name"},
		&cli.StringSliceFlag{Name: flagOnly, Usage: "only the units that match `GLOB`"},
	}
}

func selection(c *cli.Context) workspace.Selection {
	return workspace.Selection{Environments: c.StringSlice(flagEnv), Only: c.StringSlice(flagOnly)}
}

// given reads a flag that the config can give too. It is nil where the command line leaves the flag out.
func given[T any](c *cli.Context, name string, read func(name string) T) *T {
	if !c.IsSet(name) {
		return nil
	}
	return new(read(name))
}

// open reads the whole repository that holds DIR, as commonFlags say.
func open(c *cli.Context) (*workspace.Workspace, error) {
	for _, assignment := range c.StringSlice(flagVar) {
		name, _, ok := strings.Cut(assignment, "=")
		if !ok || name == "" {
			return nil, cli.Misuse(c, "Invalid variable", "--var takes NAME=VALUE, not %q.", assignment)
		}
	}
	return workspace.Open(c.Context, workspace.Options{
		Dir:        cli.DirArg(c),
		Narrow:     true,
		InPlace:    c.Bool(flagNoCommit),
		ConfigFile: given(c, flagConfig, c.String),
		Env:        graph.Environ(os.Environ()),
		Vars:       c.StringSlice(flagVar),
		VarFiles:   c.StringSlice(flagVarFile),
		SourceMap:  c.StringSlice(flagSourceMap),
		MatchByKey: given(c, flagMatchByKey, c.Bool),
		Warn:       func(warnings diag.List) { report.Diagnostics(c.App.ErrWriter, warnings) },
	})
}

// jsonVersion is the version of every command's JSON.
const jsonVersion = 1

func wantsJSON(c *cli.Context) bool { return c.String(flagFormat) == formatJSON }

// writeJSON prints a command's result.
func writeJSON[T any](out io.Writer, result T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
