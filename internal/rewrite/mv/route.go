package mv

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// route is the old path of a directory and its new one.
type route struct {
	from, to string
	// done says that it has moved already.
	done bool
	// late gives the new paths of the directories that have come to the old path since.
	late map[string]string
}

// findRoute reads FROM and TO as `git mv` does.
func findRoute(g *graph.Graph, options Options) (route, error) {
	files := g.Tree
	from, to := files.Join(".", options.From), files.Join(".", options.To)
	for _, name := range []string{from, to} {
		if err := checkInside(files, name); err != nil {
			return route{}, err
		}
	}
	if err := checkSource(files, from); err != nil {
		return route{}, err
	}
	inside := path.Join(to, path.Base(from))
	if !holdsCode(g, from) {
		return earlierRoute(g, options, from, inside, to)
	}

	if from == to || tree.Within(from, to) {
		return route{}, diag.Errorf("move", "A directory cannot move into itself",
			"%s lies in %s. Move what is in it, one directory at a time.", to, from)
	}
	if again, err := repeatedRoute(g, options, from, inside, to); err != nil || again.done {
		return again, err
	}
	isEmpty := files.Lstat(to) == tree.Dir && len(files.List(to)) == 0
	if isEmpty && !cameFrom(g, options, from, to) || holdsCode(g, to) {
		// `mv stage/db stage/app` more likely means to take the name than to put one unit inside another.
		if isRun(g, to) && !strings.HasSuffix(options.To, "/") && to != path.Dir(from) {
			return route{}, diag.Errorf("occupied", "A new path is taken",
				"%s is a unit or a module already. Choose another name, or write %s to put it inside.", to, inside)
		}
		to = inside
	}
	return route{from: from, to: to}, checkTarget(g, from, to)
}

// cameFrom reports whether a move is the way back. The old directory is left empty once its caches are cleared.
func cameFrom(g *graph.Graph, options Options, dir, former string) bool {
	// A record that cannot be read has stopped the move already.
	history, _ := pins.History(g.Tree)
	hasUnits := len(unitsIn(g, dir)) > 0
	return isRecorded(g, history, former, dir) || options.WentTo != nil && options.WentTo(former, dir, hasUnits)
}

// isRun reports whether a directory is a unit or a module, and not one that only holds others.
func isRun(g *graph.Graph, dir string) bool {
	u := g.Unit(dir)
	return dir != "." && (u != nil && u.Runs() || g.Modules[dir] != nil && len(g.Modules[dir].Files) > 0)
}

// checkInside refuses a path that a commit of this repository could not hold.
func checkInside(files *tree.Tree, name string) error {
	if tree.Outside(name) || tree.IsAbs(name) {
		return diag.Errorf("move", "A path is outside the repository",
			"%s does not lie in %s. Paths start at the working directory.", files.Abs(name), files.Abs("."))
	}
	if files.Foreign(name) {
		return diag.Errorf("submodule", "A path belongs to another repository",
			"%s lies in a submodule or a nested repository. Run mv there, or move all of it with `git mv`.", name)
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		switch base := path.Base(dir); {
		case strings.EqualFold(base, ".git") || tree.IsCache(base) || base == tree.GeneratedStack:
			return diag.Errorf("move", "A path belongs to a tool",
				"%s is written by git, Terragrunt or Terraform. Choose a path outside it.", dir)
		case files.Lstat(dir) == tree.Link:
			return diag.Errorf("move", "A path passes through a link",
				"%s is a symbolic link to %s. Name the directory by its own path.", dir, files.Readlink(dir))
		case files.Lstat(dir) == tree.File && dir != name:
			return diag.Errorf("move", "A path passes through a file", "%s is a file. Check the path.", dir)
		}
	}
	return nil
}

func checkSource(files *tree.Tree, from string) error {
	switch {
	case from == ".":
		return diag.Errorf("move", "The repository cannot move", "FROM is its root. Name a directory inside it.")
	case files.Lstat(from) == tree.File:
		return diag.Errorf("move", "Only a directory can move",
			"%s is a file. Name the unit, the module or the directory that holds it.", from)
	}
	return nil
}

func checkTarget(g *graph.Graph, from, to string) error {
	switch {
	case from == to:
		return diag.Errorf("move", "Nothing to move",
			"%s is in %s already. Give its new path as TO.", from, path.Dir(to))
	case holdsCode(g, to) || g.Tree.Lstat(to) == tree.File || g.Tree.Lstat(to) == tree.Link:
		return diag.Errorf("occupied", "A new path is taken",
			"%s would move to %s, which exists. Choose another name, or move what is in it, one directory at a time.",
			from, to)
	}
	return nil
}

// holdsCode reports whether git tracks something below dir, other than the local states that a move leaves behind.
func holdsCode(g *graph.Graph, dir string) bool {
	if g.Tree.Lstat(dir) != tree.Dir {
		return false
	}
	return slices.ContainsFunc(g.Tree.Files(dir), func(name string) bool {
		return g.Tree.Tracked(name) && !isState(g, name)
	})
}

func isState(g *graph.Graph, name string) bool {
	if backend.IsLocalState(path.Base(name)) || slices.Contains(strings.Split(name, "/"), backend.LocalWorkspaces) {
		return true
	}
	return slices.ContainsFunc(g.Roots, func(u *graph.Unit) bool {
		return u.Location.Backend == "local" && u.Location.Key == strings.TrimSuffix(name, ".backup")
	})
}

// earlierRoute finds to which of the targets an earlier run has moved a directory that is gone.
func earlierRoute(g *graph.Graph, options Options, from string, targets ...string) (route, error) {
	history, err := pins.History(g.Tree)
	if err != nil {
		return route{}, err
	}
	for _, to := range targets {
		units := unitsIn(g, to)
		recorded := isRecorded(g, history, from, to)
		if recorded || holdsCode(g, to) && options.WentTo != nil && options.WentTo(from, to, len(units) > 0) {
			return route{from: from, to: to, done: true}, nil
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(history)) {
		if slices.Contains(history[dir], from) {
			return route{}, diag.Errorf("move", "Nothing to move", "%s has moved to %s. Give that as FROM.", from, dir)
		}
	}
	if slices.ContainsFunc(g.Tree.Files(from), g.Tree.Untracked) {
		return route{}, diag.Errorf("move", "Nothing to move",
			"Nothing in %s is committed. Commit it, and run mv again.", from)
	}
	return route{}, diag.Errorf("move", "Nothing to move",
		"%s is no directory of the repository. Check the path, which starts at the working directory.", from)
}
