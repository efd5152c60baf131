package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Options say which repository to open, and what evaluation takes from outside it.
// Paths start at the working directory.
type Options struct {
	// Dir is any directory of the repository. All of the repository is read.
	Dir string
	// Narrow limits the verbs to the units below Dir.
	Narrow bool
	// InPlace lets a plan change untracked files, since it will not be committed.
	InPlace bool
	// ConfigFile replaces the .tfrewire.hcl at the root, and must exist.
	ConfigFile *string
	// Env is what get_env and TF_VAR_ variables are read from.
	Env map[string]string
	// Vars are NAME=VALUE, and win over VarFiles.
	Vars []string
	// VarFiles and SourceMap, whose entries are URL=DIR, replace the config's unless they are empty.
	VarFiles, SourceMap []string
	MatchByKey          *bool
	// Warn is given the checkout's warnings before its code is read, since they may explain an error. It may be nil.
	Warn func(diag.List)
}

// Workspace is an evaluated repository, and the checkout that it was read from. It is for one goroutine at a time.
//
// The public graph.Graph is this type under another name, so it has no exported field, and stays comparable.
type Workspace struct {
	options  *Options
	checkout *git.Checkout
	view     *clones.View
	// earlier is the proposal whose result this evaluates. It is nil for the checkout as it is.
	earlier *Proposal
}

// Open evaluates the whole git repository that holds options.Dir, or else that directory itself.
func Open(ctx context.Context, options Options) (*Workspace, error) {
	options, err := options.absolute()
	if err != nil {
		return nil, err
	}
	open := git.Open
	if options.InPlace {
		open = git.OpenInPlace
	}
	w := &Workspace{options: &options}
	if w.checkout, err = open(ctx, options.Dir); err != nil {
		return nil, err
	}
	// The root is known now, and a later Open must find it from any working directory.
	options.Dir = w.checkout.Abs(w.checkout.Dir)
	if options.Warn != nil {
		options.Warn(w.Warnings())
	}
	evaluation, err := w.graphOptions()
	if err != nil {
		return nil, err
	}
	mapped, err := clones.Open(ctx, w.sourceMap(evaluation.Config))
	if err != nil {
		return nil, err
	}
	if w.view, err = mapped.Load(ctx, w.checkout.Tree, evaluation); err != nil {
		return nil, err
	}
	if err := w.Graph().Diagnostics.Err(); err != nil {
		return nil, err
	}
	return w, nil
}

// absolute makes the var files independent of the working directory, since each unit reads them from its own.
func (o Options) absolute() (Options, error) {
	o.VarFiles = slices.Clone(o.VarFiles)
	for i, name := range o.VarFiles {
		abs, err := filepath.Abs(name)
		if err != nil {
			return o, err
		}
		o.VarFiles[i] = abs
	}
	return o, nil
}

func (w *Workspace) graphOptions() (graph.Options, error) {
	options := graph.Options{Env: w.options.Env}
	var err error
	if options.Config, err = w.readConfig(); err != nil {
		return options, err
	}
	if name := w.options.ConfigFile; name != nil {
		abs, err := filepath.Abs(*name)
		if err != nil {
			return options, err
		}
		options.ConfigFile = w.checkout.Tree.Join(".", abs)
	}
	options.MatchByKey = isOn(w.options.MatchByKey, defaultsOf(options.Config).MatchByKey)

	for _, name := range w.varFiles(options.Config) {
		if _, err := os.Stat(name); err != nil {
			return options, diag.Errorf("usage", "Cannot read a var file",
				"%v. Correct the path given to --var-file.", err)
		}
		options.VarFlags = append(options.VarFlags, "-var-file="+filepath.ToSlash(name))
	}
	for _, assignment := range w.options.Vars {
		options.VarFlags = append(options.VarFlags, "-var="+assignment)
	}
	return options, nil
}

func (w *Workspace) readConfig() (*config.Config, error) {
	given := w.options.ConfigFile
	src, err := os.ReadFile(choose(given, filepath.Join(w.checkout.Root, config.FileName)))
	switch {
	case errors.Is(err, fs.ErrNotExist) && given == nil:
		return &config.Config{}, nil
	case err != nil:
		return nil, diag.Errorf(config.Invalid, "Cannot read the config",
			"%v. Correct the path, or leave --config out.", err)
	}
	return config.Parse(choose(given, config.FileName), src)
}

// Graph is the evaluated repository.
func (w *Workspace) Graph() *graph.Graph { return w.view.Graph }

// View is the graph, with the versions of other repositories that were mounted for it.
func (w *Workspace) View() *clones.View { return w.view }

// Checkout is the work tree as it was when it was opened.
func (w *Workspace) Checkout() *git.Checkout { return w.checkout }

// Dir is the directory that the verbs are limited to, from the root.
func (w *Workspace) Dir() string {
	if w.options.Narrow {
		return w.checkout.Dir
	}
	return "."
}

// Selection narrows a verb to some of the units below Dir. The zero value takes them all.
type Selection struct {
	// Environments are paths or names, and Only globs of units.
	Environments, Only []string
}

func (w *Workspace) scope(selection Selection) (graph.Scope, error) {
	return w.Graph().Scope(w.Dir(), selection.Environments, selection.Only)
}

// Warnings are about the checkout, whatever its code says.
func (w *Workspace) Warnings() diag.List {
	return slices.Concat(w.checkout.Warnings, deliver.Unfinished(w.checkout))
}

// Messages is what loading has to say about Dir. Code outside every unit may matter to any, so it is always included.
func (w *Workspace) Messages() diag.List {
	return slices.DeleteFunc(w.Graph().Diagnostics.Sorted(), func(message diag.Diagnostic) bool {
		return w.Graph().Unit(path.Dir(message.File)) != nil && !tree.Within(w.Dir(), message.File)
	})
}
