package split

import (
	"path"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

func (v *Division) inPlace() bool { return v.unit.ModuleDir() == v.unit.Dir }

// taken lists the resources and the calls of a half.
func (v *Division) taken(s side) []string {
	return addresses(slices.DeleteFunc(v.partsOf(s), func(p *part) bool { return p.kind != owned }))
}

// chooseModules finds the modules of an earlier split that was cut in the same way, or else names two new ones.
func (v *Division) chooseModules() error {
	if v.inPlace() {
		v.modules = [2]string{v.options.Into, v.options.Rest}
		return nil
	}
	all, err := splits.All(v.graph.Tree)
	if err != nil {
		return err
	}
	for _, earlier := range all {
		modules, exist := modulesOf(v.graph, earlier)
		if exist && earlier.Module == v.unit.ModuleDir() && v.isCutAs(modules) {
			v.earlier, v.modules = &earlier, modules
			return v.checkUndrifted()
		}
	}
	parent, whole := path.Split(v.unit.ModuleDir())
	for _, s := range sides {
		isTaken := func(dir string) bool {
			isHalf := tree.Within(dir, v.options.Into) || tree.Within(dir, v.options.Rest)
			return isHalf || dir == v.modules[into] || isOccupied(v.graph, dir)
		}
		name := path.Base(v.options.dir(s))
		v.modules[s] = spell.FreeName(isTaken, parent+name, parent+whole+"-"+name)
	}
	return nil
}

// modulesOf gives the directories of a split's two modules, which may have moved since.
func modulesOf(g *graph.Graph, earlier splits.Split) (dirs [2]string, exist bool) {
	units := earlier.Units(g)
	for i, half := range earlier.Halves() {
		dirs[i] = half.Module
		if g.Modules[dirs[i]] == nil && units[i] != nil {
			dirs[i] = units[i].ModuleDir()
		}
	}
	return dirs, g.Modules[dirs[into]] != nil && g.Modules[dirs[rest]] != nil
}

// isCutAs reports whether no resource or call is in the other of two modules than this cut puts it in.
func (v *Division) isCutAs(modules [2]string) bool {
	for _, s := range sides {
		other := readCode(v.graph.Modules[modules[s.other()]])
		if slices.ContainsFunc(v.taken(s), func(address string) bool { return other.byAddress[address] != nil }) {
			return false
		}
	}
	return true
}

// copyModules puts a copy of the module beside it for each half, so that its relative paths still hold.
func (w *writer) copyModules() error {
	if w.inPlace() || w.earlier != nil {
		return nil
	}
	whole := w.unit.ModuleDir()
	for _, s := range sides {
		for _, from := range w.filesFor(s, whole, w.moduleFiles()) {
			if err := w.draft.Copy(from, path.Join(w.modules[s], tree.Rel(whole, from))); err != nil {
				return err
			}
		}
	}
	return nil
}

// moduleFiles lists what lies in the module's directory, but for the units there, and the examples that call it.
func (w *writer) moduleFiles() []string {
	whole := w.unit.ModuleDir()
	var others []string
	for _, root := range w.graph.Roots {
		if root.Dir != whole && tree.Within(whole, root.Dir) {
			others = append(others, root.Dir)
		}
	}
	return slices.DeleteFunc(filesBelow(w.graph.Tree, whole), func(name string) bool {
		isOthers := slices.ContainsFunc(others, func(dir string) bool { return tree.Within(dir, name) })
		return isOthers || path.Base(name) == unit.FileNames[1]
	})
}

// pointAtModules has each half run its own module.
func (w *writer) pointAtModules() error {
	if w.inPlace() {
		return nil
	}
	for _, s := range sides {
		half := w.half(s)
		copied := workcopy.Of(w.now.Tree, half)
		if copied.Top == copied.Root || !tree.Within(copied.Top, w.modules[s]) {
			copied.Top = w.modules[s]
		}
		copied.Root = w.modules[s]
		if half.Source.In != half.Own || !w.renameInSource(half, s) {
			emit.SetCopy(w.draft, half, copied.Source(), nil)
		}
	}
	w.warnOfOtherSources()
	return nil
}

// renameInSource edits each text of a source that ends with the module's name, and so keeps its way of finding the
// directory:
//
//	source = local.released ? "git::https://example.com/infra//modules/eks?ref=v1" : "${get_repo_root()}/modules//eks"
func (w *writer) renameInSource(half *graph.Unit, s side) (renamed bool) {
	whole := w.unit.ModuleDir()
	if path.Dir(whole) != path.Dir(w.modules[s]) {
		return false
	}
	doc := w.draft.File(half.Own.File.Path)
	ending := regexp.MustCompile(`/` + regexp.QuoteMeta(path.Base(whole)) + `((/+\.?)?(\?.*)?)$`)
	syntax.Visit(half.Source.Expr, func(node hclsyntax.Node) {
		if _, isText := node.(*hclsyntax.LiteralValueExpr); isText && ending.MatchString(doc.Text(node.Range())) {
			text := ending.ReplaceAllString(doc.Text(node.Range()), "/"+path.Base(w.modules[s])+"${1}")
			doc.Replace(node.Range(), text)
			renamed = true
		}
	})
	return renamed
}

// warnOfOtherSources says that a plan has tried only one of the sources which the environment can choose.
func (w *writer) warnOfOtherSources() {
	if !w.unit.CallsGetEnv || eval.KnownText(w.graph.InAnyEnv().Unit(w.unit.Dir).Source.Text) {
		return
	}
	w.warnings = append(w.warnings, diag.Warnf("split-source", "The unit's source depends on the environment",
		"Only %s was split. Check that each half's source leads to its own module for the other values too.",
		w.unit.ModuleDir()).At(w.unit.Source.Expr.Range()))
}

// removeModule deletes the whole module, if this was the last unit to run it.
func (w *writer) removeModule() error {
	whole := w.unit.ModuleDir()
	if w.inPlace() || len(w.moduleUsers()) > 0 {
		return nil
	}
	for _, name := range w.graph.Tree.Files(whole) {
		if w.graph.Tree.Tracked(name) {
			w.draft.Delete(name)
		}
	}
	return nil
}

// moduleUsers lists what still runs, calls or reads anything in the whole module's directory.
func (w *writer) moduleUsers() []string {
	whole := w.unit.ModuleDir()
	var users []string
	for _, u := range w.now.Units {
		reads := slices.ContainsFunc(u.Paths(), func(name string) bool { return tree.Within(whole, name) })
		if reads || u.Inspected() && tree.Within(whole, u.ModuleDir()) {
			users = append(users, u.Dir)
		}
	}
	for dir, sites := range w.now.Callers {
		for _, site := range sites {
			isExample := dir == whole && site.Module.Dir != whole
			if tree.Within(whole, dir) && (isExample || !tree.Within(whole, site.Module.Dir)) {
				users = append(users, site.Module.Dir)
			}
		}
	}
	for _, hidden := range w.now.Doubts() {
		if hidden.Has(doubt.Calls) && hidden.MayUse(whole) {
			users = append(users, hidden.Place())
		}
	}
	if w.graph.Options.Config.IsPublic(whole) {
		users = append(users, "other repositories")
	}
	slices.Sort(users)
	return slices.Compact(users)
}
