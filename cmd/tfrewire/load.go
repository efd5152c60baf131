package main

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pinned"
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
		&cli.StringFlag{Name: flagFormat, Value: formats[0], Usage: "print the result as `" + strings.Join(formats, "|") + "`",
			Action: func(c *cli.Context, format string) error {
				if slices.Contains(formats, format) {
					return nil
				}
				return invocationOf(c).route.misuse("Unknown format", "--format takes %s, not %q.", strings.Join(formats, ", "), format)
			}},
		&cli.StringFlag{Name: flagConfig, TakesFile: true, Usage: "read the config from `FILE`", DefaultText: config.FileName},
		&cli.StringSliceFlag{Name: flagVar, Usage: "give every unit's module the variable `NAME=VALUE`"},
		&cli.StringSliceFlag{Name: flagVarFile, TakesFile: true, Usage: "give every unit's module the variables in `FILE`"},
		&cli.BoolFlag{Name: flagMatchByKey, Usage: "match on a unique key where the bucket cannot be known"},
		&cli.StringSliceFlag{Name: flagSourceMap, Usage: "read pinned modules from a local clone: `URL=DIR`"},
	}
}

// scopeFlags narrow a command to some units.
func scopeFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: flagEnv, Usage: "only the units of the environment `E`, by path or name"},
		&cli.StringSliceFlag{Name: flagOnly, Usage: "only the units that match `GLOB`"},
	}
}

// repository is a checkout, evaluated as the command's flags and the config say.
type repository struct {
	Checkout *git.Checkout
	Graph    *graph.Graph
	// Pinned knows the clones of --source-map.
	Pinned *pinned.Map
}

// loadRepository reads the whole repository that holds DIR.
func loadRepository(c *cli.Context) (*repository, error) {
	checkout, err := openCheckout(c)
	if err != nil {
		return nil, err
	}
	options, err := graphOptions(c, checkout)
	if err != nil {
		return nil, err
	}
	repo := &repository{Checkout: checkout}
	if repo.Pinned, err = pinned.Open(c.Context, c.StringSlice(flagSourceMap)); err != nil {
		return nil, err
	}
	if repo.Graph, err = repo.Pinned.Load(c.Context, checkout.Tree, options); err != nil {
		return nil, err
	}
	return repo, repo.Graph.Diagnostics.Err()
}

// scope is what DIR, --env and --only select.
func (r *repository) scope(c *cli.Context) (graph.Scope, error) {
	return r.Graph.Scope(r.Checkout.Dir, c.StringSlice(flagEnv), c.StringSlice(flagOnly))
}

func graphOptions(c *cli.Context, checkout *git.Checkout) (graph.Options, error) {
	settings, err := readConfig(c, checkout)
	if err != nil {
		return graph.Options{}, err
	}
	if err := applyDefaults(c, settings.Defaults.Flags(func(name string) string { return checkout.Tree.Abs(checkout.Tree.Join(".", name)) })); err != nil {
		return graph.Options{}, err
	}
	options := graph.Options{Config: settings, Env: graph.Environ(os.Environ()), MatchByKey: c.Bool(flagMatchByKey)}
	for _, name := range c.StringSlice(flagVarFile) {
		abs, _ := filepath.Abs(name)
		if _, err := os.Stat(abs); err != nil {
			return options, diag.Errorf("usage", "Cannot read a var file", "%v. Correct the path given to --var-file.", err)
		}
		options.VarFlags = append(options.VarFlags, "-var-file="+filepath.ToSlash(abs))
	}
	for _, assignment := range c.StringSlice(flagVar) {
		if name, _, ok := strings.Cut(assignment, "="); !ok || name == "" {
			return options, invocationOf(c).route.misuse("Invalid variable", "--var takes NAME=VALUE, not %q.", assignment)
		}
		options.VarFlags = append(options.VarFlags, "-var="+assignment)
	}
	return options, nil
}

func readConfig(c *cli.Context, checkout *git.Checkout) (*config.Config, error) {
	name, shown := filepath.Join(checkout.Root, config.FileName), config.FileName
	if c.IsSet(flagConfig) {
		name, shown = c.String(flagConfig), c.String(flagConfig)
	}
	src, err := os.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && !c.IsSet(flagConfig):
		return &config.Config{}, nil
	case err != nil:
		return nil, diag.Errorf(config.Invalid, "Cannot read the config", "%v. Correct the path, or leave --config out.", err)
	}
	return config.Parse(shown, src)
}

// applyDefaults sets the flags that this command has and that its command line leaves out.
func applyDefaults(c *cli.Context, defaults map[string][]string) error {
	for name, values := range defaults {
		if findFlag(c.Command, name) == nil || c.IsSet(name) {
			continue
		}
		for _, value := range values {
			if err := c.Set(name, value); err != nil {
				return diag.Errorf(config.Invalid, "Invalid default", "%q is not a value for --%s: %v. Correct it in the defaults block.", value, name, err).In(config.FileName, 0)
			}
		}
	}
	return nil
}

// writeJSON prints a command's result.
func writeJSON[T any](out io.Writer, result T) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}
