package split

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// checkSplittable refuses a unit, or a place for a half, that no cut could make safe.
func checkSplittable(g *graph.Graph, options Options) error {
	u := g.Unit(options.Unit)
	switch {
	case len(options.Take)+len(options.Providers) == 0:
		return diag.Errorf("usage", "Nothing to take", "Name what goes to %s with --take or --provider.", options.Into)
	case u == nil || !u.Runs():
		return diag.Errorf("split", "Not a unit",
			"%s has no terragrunt.hcl that is run. Give the directory of one. A plain root needs tfrewire adopt first.",
			options.Unit)
	}
	return cmp.Or(checkCode(g, u), checkPlaces(g, options), checkKey(g, u), checkReaders(g, u))
}

func checkCode(g *graph.Graph, u *graph.Unit) error {
	refuse := func(format, name string) error {
		return diag.Errorf("split", "The unit cannot be split", format, name).In(u.Own.File.Path, 0)
	}
	switch {
	case u.Broken != nil:
		return u.Broken.With(diag.Error)
	case !eval.KnownText(u.Source.Text):
		return refuse("Its source depends on %s. Set that, or give it in a values block of the config.",
			eval.Origins(cty.StringVal(u.Source.Text)).String())
	case !u.Inspected() || source.Mounted(u.ModuleDir()) || tree.Outside(u.ModuleDir()):
		return refuse("The module of %s is not in this repository. Copy it here, point the unit at the copy, "+
			"and run split again.", u.Dir)
	case u.Module.Broken != nil:
		return u.Module.Broken.With(diag.Error)
	case u.ModuleDir() == u.Dir && isRunByOthers(g, u):
		return refuse("The code beside %s is also a module that others run or call. Move it to a directory of its own "+
			"with the unit as its source, and run split again.", u.Own.File.Path)
	case u.Stack != "":
		return refuse("It is a template of %s, whose units split cannot write. Make it a unit of its own first.",
			u.Stack)
	case u.Own.File.JSON:
		return refuse("%s is JSON, which split does not edit. Write it as HCL, and run split again.", u.Own.File.Path)
	case !emit.MayEdit(g, u.Own.File.Path) || u.Dir == "." || u.ModuleDir() == ".":
		return refuse("The files of %s are excluded, not committed, linked, or at the repository's root. "+
			"Give the unit and its module tracked directories of their own.", u.Dir)
	}
	for _, hidden := range u.Doubts(u.ModuleDir()) {
		if hidden.Has(doubt.Workspace) {
			return diag.Errorf("split", "The unit's state is not known",
				"%s. %s", hidden.Cause, hidden.Remedy).At(hidden.Range)
		}
	}
	return nil
}

func isRunByOthers(g *graph.Graph, u *graph.Unit) bool {
	runs := func(other *graph.Unit) bool { return other != u && other.ModuleDir() == u.Dir }
	return len(g.Callers[u.Dir]) > 0 || slices.ContainsFunc(g.Units, runs)
}

func checkPlaces(g *graph.Graph, options Options) error {
	if tree.Within(options.Into, options.Rest) || tree.Within(options.Rest, options.Into) {
		return diag.Errorf("usage", "The halves need a directory each",
			"Give --into and --rest two directories of which neither lies in the other.")
	}
	for _, s := range sides {
		dir := options.dir(s)
		switch {
		case dir == options.Unit:
			return diag.Errorf("split", "A half needs a new directory",
				"Both halves get new state keys, so that the old state is never written, "+
					"and the old commit still plans. "+
					"Choose another name than %s. Once the old state is retired and deleted, "+
					"tfrewire mv can take it again.", dir)
		case tree.Outside(dir) || g.Tree.Foreign(dir) || g.Options.Config.Excludes(dir):
			return diag.Errorf("split", "A path is outside the repository",
				"%s is excluded, or is not part of this repository. Paths start at the working directory.", dir)
		case tree.Within(options.Unit, dir):
			return diag.Errorf("split", "A half cannot lie in the unit",
				"%s is below %s. Put it beside that, and move it afterwards with tfrewire mv.", dir, options.Unit)
		case isOccupied(g, dir):
			return diag.Errorf("occupied", "A new path is taken", "%s exists. Choose another name.", dir)
		}
	}
	return nil
}

// isOccupied is false for a directory that holds only what an earlier run or a cache left there.
func isOccupied(g *graph.Graph, dir string) bool {
	if g.Tree.Lstat(dir) != tree.Dir {
		return g.Tree.Lstat(dir) != tree.Missing
	}
	return slices.ContainsFunc(g.Tree.Files(dir), func(name string) bool { return !backend.IsLocalState(name) })
}

func checkKey(g *graph.Graph, u *graph.Unit) error {
	held, err := pins.Find(g, u.Dir)
	if err != nil {
		return err
	}
	if slices.Contains(pins.Units(held), u) {
		return diag.Errorf("split", "The unit is pinned",
			"%s has moved, and its state has not. Run tfrewire state move first.", u.Dir).In(held[0].File, 0)
	}
	for _, owner := range g.Owners(u.Location) {
		if owner != u {
			return diag.Errorf("split", "Two units have one state",
				"%s also uses %s. Give each unit a key of its own.", owner.Dir, u.Location).In(u.Own.File.Path, 0)
		}
	}
	// A key that starts with ${get_env("STATES")} on the disk only says where this machine keeps its states.
	key := g.StateKey(u)
	if at := strings.LastIndex(key, "${get_env("); at > 0 || at == 0 && u.Location.Backend != "local" {
		return diag.Errorf("split", "The unit has several states",
			"Its key is %s, and split divides one state. The others would be left without their code. "+
				"Give each a unit of its own first.", key).In(u.Own.File.Path, 0)
	}
	return nil
}

// checkReaders refuses whatever reads the unit in a way that cannot follow an output to its half.
func checkReaders(g *graph.Graph, u *graph.Unit) error {
	var problems diag.List
	for _, root := range g.Roots {
		for _, reached := range root.AllReaches() {
			readsUnit := func(l *graph.Lookup) bool { return l.Producer == u || l.Location.Same(u.Location) }
			if reached.Used && !reached.Converted && slices.ContainsFunc(reached.Lookups, readsUnit) {
				problems = append(problems, diag.Errorf("split-lookup", "A lookup reads the unit's state",
					"%s in %s would go on reading the old state, and go stale without an error. "+
						"Run tfrewire convert first.",
					reached.Address(), root.Dir).At(reached.Block.Range()))
			}
		}
		isOwn := func(config *unit.Config) bool { return config.File.Path == u.Own.File.Path }
		if root != u && slices.ContainsFunc(root.Configs(), isOwn) {
			problems = append(problems, diag.Errorf("split", "Another unit reads the unit's file",
				"%s includes or reads %s. Move what it needs into a file that both read, and run split again.",
				root.Dir, u.Own.File.Path).In(root.Own.File.Path, 0))
		}
	}
	return problems.Err()
}

// checkCrossable refuses the references that no variable can stand for.
func (v *Division) checkCrossable() error {
	var problems diag.List
	for _, l := range v.crossing(v.consumer) {
		switch name := l.ref.Attribute().Name; {
		case name == "replace_triggered_by":
			problems = append(problems, diag.Errorf("split", "A trigger would cross",
				"%s in replace_triggered_by, which can name only resources of the same state. Take both or neither.",
				l).At(l.where()))
		case !canEdit(v.graph, v.unit, l.file):
			problems = append(problems, diag.Errorf("split", "A reference that crosses cannot be edited",
				"%s. %s", l, whyUneditable(l.file)).At(l.where()))
		}
	}
	for _, file := range v.module.Files {
		if !canEdit(v.graph, v.unit, file) {
			problems = append(problems, v.checkUndivided(file)...)
		}
	}
	return problems.Err()
}

// checkUndivided refuses a file that cannot be edited, and that would bring a half a resource of the other.
func (v *Division) checkUndivided(file *module.File) diag.List {
	items := itemsIn(file.Name, file.Body())
	for _, s := range sides {
		isHeld := func(it item) bool { return v.held[s][v.byAddress[it.address]] }
		if !isShared(v.unit, file) && !slices.ContainsFunc(items, isHeld) {
			continue
		}
		for _, it := range items {
			if !isHeld(it) {
				return diag.List{diag.Errorf("split", "A file cannot be divided",
					"%s would get %s with the rest of the file, though that belongs to the other half. %s",
					v.options.dir(s), it.address, whyUneditable(file)).At(it.node.Range())}
			}
		}
	}
	return nil
}
