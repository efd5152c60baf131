package convert

import (
	"regexp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// likeOurs reports whether a variable is a bridge's, or is what contraction leaves of one. No marker outlasts a
// bridge, so the second is known by its form: it is typed, has no default but null, and units set it from a
// dependency. Someone else's may have that form too, so this decides only what new code is called and where it goes.
func (x *index) likeOurs(m *module.Module, name string) bool {
	return x.alike.Get(moduleVariable{m, name}, func() bool {
		return x.isOurs(m, name) || x.isFinishedVariable(m, name, map[variableName]bool{})
	})
}

func (x *index) isFinishedVariable(m *module.Module, name string, seen map[variableName]bool) bool {
	declared, key := m.Variables()[name], variableName{m.Dir, name}
	if seen[key] || declared == nil || declared.Attr("type") == nil {
		return false
	}
	if declared.Attr("default") != nil && !syntax.IsNull(declared.Expr("default")) {
		return false
	}
	seen[key] = true
	if slices.ContainsFunc(x.runners[m.Dir], func(u *graph.Unit) bool { return setsFromDependency(u, name) }) {
		return true
	}
	// A module that no unit runs is known by what it passes the variable to.
	if slices.ContainsFunc(passingsOf(m, name), func(passed passing) bool {
		return x.isFinishedVariable(x.graph.Loader.Load(passed.call.Dir), passed.argument, seen)
	}) {
		return true
	}
	return slices.ContainsFunc(x.graph.Callers[m.Dir], func(caller graph.CallSite) bool {
		argument := caller.Call.Expr(name)
		if argument == nil {
			return false
		}
		passed, _ := bridge.PassedVariable(argument)
		return x.isFinishedVariable(caller.Module, passed, seen)
	})
}

func setsFromDependency(u *graph.Unit, name string) bool {
	if u.Role != graph.Terragrunt {
		return false
	}
	if emit.SetsByFile(u.Own.File, name) {
		return true
	}
	entry := emit.FindInput(u.Own.File, name)
	if entry == nil {
		return false
	}
	readsDependency := func(ref *syntax.Ref) bool { return ref.Is("dependency") }
	return slices.ContainsFunc(syntax.RefsIn(entry.ValueExpr), readsDependency) ||
		noOutputs.MatchString(u.Own.File.Text(entry.ValueExpr.Range()))
}

// noOutputs matches the input of a lookup that has no instances, or whose instances are only counted: [] or [{}, {}].
var noOutputs = regexp.MustCompile(`^(jsonencode\()?[\[{]([\[\]{},\s]|null|[\w"-]+ *=)*\)?$`)
