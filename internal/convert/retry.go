package convert

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/graph"
)

// maxRetries bounds the plans of one run, each of which costs as much as the first.
const maxRetries = 30

// Plan plans a conversion, and checks the tree that it would leave. Where the check fails, the lookups to
// blame are kept and the rest planned again. An error means that nothing may be written.
func Plan(g *graph.Graph, options Options) (*Result, error) {
	options.refused = map[string]*graph.Problem{}
	for {
		result, err := attempt(g, options)
		var found *fault
		if !errors.As(err, &found) || len(options.refused) == maxRetries {
			return result, err
		}
		next := slices.IndexFunc(found.suspects, func(dir string) bool { return options.refused[dir] == nil })
		if next < 0 {
			return nil, err
		}
		options.refused[found.suspects[next]] = graph.Problemf(graph.CheckFailed, "Converting it failed the check of the planned change: %s. Convert it by hand, or keep it.", found.what)
	}
}

// refusal gives the failed check that a reach's unit, or one of the modules on its way, is blamed for.
func (a *Analysis) refusal(r *reach) *graph.Problem {
	problem := a.options.refused[r.Unit.Dir]
	for in := r.Instance; in != nil && problem == nil; in = in.Parent {
		problem = a.options.refused[in.Module.Dir]
	}
	return problem
}

// fault is the error of a plan that does not pass its own check.
type fault struct {
	what string
	// suspects are the directories of the units and modules whose change may be the cause, the likeliest first.
	suspects []string
}

func failed(format string, args ...any) error {
	return &fault{what: strings.TrimSuffix(fmt.Sprintf(format, args...), ".")}
}

func (f *fault) Error() string { return f.Unwrap().Error() }

func (f *fault) Unwrap() error {
	return diag.Errorf("check-failed", "The planned change did not pass its check",
		"%s. Nothing was changed. Keep that lookup in the config to convert the rest, and please report this as a fault of tfrewire.", f.what)
}

// blame adds suspects to a fault, and passes anything else on.
func blame(err error, dirs ...string) error {
	if found := (*fault)(nil); errors.As(err, &found) {
		found.suspects = append(found.suspects, dirs...)
	}
	return err
}

// blameUnit suspects a unit, then those whose files it reads, then its module.
func blameUnit(err error, u *graph.Unit) error {
	if err == nil {
		return nil
	}
	dirs := []string{u.Dir}
	for _, read := range u.Reads {
		dirs = append(dirs, path.Dir(read.Path))
	}
	return blame(err, append(dirs, u.ModuleDir())...)
}
