package region

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/copies"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	regions "github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/splits"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// foundByTools are the files that a tool looks for in the directories above a unit, though no code names them.
var foundByTools = []string{
	".gitignore", ".gitattributes", ".envrc", ".sops.yaml", ".tool-versions", "mise.toml", ".mise.toml",
	".terraform-version", ".opentofu-version", ".terragrunt-version",
}

// inventory gathers the files of the first region that the copies need.
type inventory struct {
	graph  *graph.Graph
	layout *layout
	names  map[string]bool
	// walked holds the directories that were taken whole.
	walked   map[string]bool
	problems diag.List
}

// takeInventory lists the files to copy. None of them has a twin yet, so nothing is overwritten.
func takeInventory(g *graph.Graph, l *layout, pairs []pair) ([]string, error) {
	i := &inventory{graph: g, layout: l, names: map[string]bool{}, walked: map[string]bool{}}
	// Git holds no empty directory, so a region with no unit is its region.hcl.
	isThere := func(dir string) bool { return hasRegionFile(g.Tree, l.twin(dir)) }
	if len(pairs) == 0 && !slices.ContainsFunc(l.dirs, isThere) {
		i.addFile(path.Join(l.dirs[0], regions.File))
	}
	for _, p := range pairs {
		i.addUnit(g.Unit(p.from))
	}
	return slices.Sorted(maps.Keys(i.names)), i.problems.Err()
}

func (i *inventory) addUnit(u *graph.Unit) {
	i.addDir(u.Dir)
	i.addFile(path.Join(i.layout.dirOf(u.Dir), regions.File))
	for _, name := range readBy(i.graph.Tree, u) {
		i.add(name)
	}
	if u.Inspected() {
		// source = "../modules//app", where the region has modules of its own.
		i.add(u.ModuleDir())
	}
	for _, hook := range u.Hooks() {
		for _, word := range strings.Fields(strings.Join(hook.Execute, " ")) {
			i.addTracked(i.graph.Tree.Join(u.Dir, word))
		}
	}
	for dir := path.Dir(u.Dir); i.layout.holds(dir); dir = path.Dir(dir) {
		for _, name := range foundByTools {
			i.addTracked(path.Join(dir, name))
		}
	}
	// Git may ignore what Terraform loads unasked, and what the module reads by name.
	i.addFile(path.Join(u.Dir, lockFile))
	for _, entry := range i.graph.Tree.List(u.Dir) {
		if syntax.IsTerraform(entry.Name) || namesFile(u.Module, entry.Name) {
			i.addFile(path.Join(u.Dir, entry.Name))
		}
	}
}

func namesFile(m *module.Module, name string) bool {
	return m != nil && slices.ContainsFunc(m.Files, func(file *module.File) bool {
		return bytes.Contains(file.Src, []byte("/"+name+`"`)) || bytes.Contains(file.Src, []byte(`("`+name+`"`))
	})
}

const lockFile = ".terraform.lock.hcl"

// readBy lists the paths that a unit's configuration reads, or hands to Terraform as var files.
func readBy(files *tree.Tree, u *graph.Unit) []string {
	names := slices.Concat(u.Paths(), u.Vars.Files)
	for _, args := range u.ExtraArgs {
		for _, name := range slices.Concat(args.RequiredVarFiles, args.OptionalVarFiles) {
			names = append(names, files.Join(u.Dir, name))
		}
		for _, argument := range args.Arguments {
			if name, isFile := strings.CutPrefix(argument, "-backend-config="); isFile && !strings.Contains(name, "=") {
				names = append(names, files.Join(u.Dir, name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// add takes a file, or a directory that is no unit's.
func (i *inventory) add(name string) {
	isBelow := func(u *graph.Unit) bool { return tree.Within(name, u.Dir) && isRun(u) }
	if i.graph.Tree.Lstat(name) != tree.Dir {
		i.addFile(name)
	} else if !slices.ContainsFunc(i.graph.Units, isBelow) {
		i.addDir(name)
	}
}

// addTracked is add for a word that may be no path at all.
func (i *inventory) addTracked(name string) {
	if i.layout.holds(name) && i.graph.Tree.Tracked(name) && !slices.Contains(unit.FileNames, path.Base(name)) {
		i.add(name)
	}
}

// addDir takes the tracked files below a directory, apart from the units that are nested in it.
func (i *inventory) addDir(top string) {
	if i.walked[top] || !i.layout.holds(top) {
		return
	}
	i.walked[top] = true
	for _, name := range i.graph.Tree.Files(top) {
		nested := false
		for dir := path.Dir(name); dir != top; dir = path.Dir(dir) {
			nested = nested || isRun(i.graph.Unit(dir))
		}
		switch {
		case nested:
		case i.graph.Tree.Foreign(name):
			i.problems = append(i.problems, diag.Errorf("submodule", "A submodule would have to be copied",
				"%s holds another repository. Move that out of %s, and run this again.", top, i.layout.dirOf(top)))
		case i.graph.Tree.Tracked(name):
			i.addFile(name)
		}
	}
}

func (i *inventory) addFile(name string) {
	files := i.graph.Tree
	kind := files.Lstat(name)
	if i.names[name] || !i.layout.holds(name) || kind == tree.Missing || kind == tree.Dir || i.staysBehind(name) {
		return
	}
	// A read through a linked directory needs the link.
	for dir := path.Dir(name); i.layout.holds(dir); dir = path.Dir(dir) {
		if files.Lstat(dir) == tree.Link {
			i.addFile(dir)
			return
		}
	}
	twin := i.layout.twin(name)
	if files.Lstat(twin) != tree.Missing {
		return
	}
	if files.Tracked(name) && !emit.MayEdit(i.graph, twin) {
		i.problems = append(i.problems, diag.Errorf("uncommittable", "A copy could not be committed",
			"The config excludes %s, git ignores it, or it lies behind a link. Change that, and run this again.", twin))
	}
	i.names[name] = true
	if kind == tree.Link {
		i.add(files.Join(path.Dir(name), files.Readlink(name)))
	} else if isCode(name) {
		i.addClimbedTo(name)
	}
}

var climbingPath = regexp.MustCompile(`(\.\./)+[\w.@/-]+`)

// addClimbedTo takes what code names outside its own directory, where no evaluation of the unit would tell:
//
//	user_data = file("${path.module}/../scripts/boot.sh")
func (i *inventory) addClimbedTo(name string) {
	src, _ := i.graph.Tree.Read(name)
	for _, target := range climbingPath.FindAll(src, -1) {
		i.addTracked(path.Join(path.Dir(name), string(target)))
	}
}

// staysBehind picks what belongs to the original's state. A generated backend.tf holds its key, and with
// if_exists = "skip" the copy would keep that.
func (i *inventory) staysBehind(name string) bool {
	base := path.Base(name)
	ownFiles := []string{pins.OverrideFile, pins.RecordFile, copies.RecordFile, splits.RecordFile}
	if backend.IsLocalState(base) || slices.Contains(ownFiles, base) {
		return true
	}
	src, _ := i.graph.Tree.Read(name)
	if module.HasSignature(src) {
		return true
	}
	// With disable_signature, a generated file is known by its name.
	u := i.graph.Unit(path.Dir(name))
	return u != nil && !i.graph.Tree.Tracked(name) &&
		slices.ContainsFunc(u.Generates, func(generate unit.Generate) bool { return generate.Path == base })
}
