package workcopy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// LockFile is the only hidden file that Terragrunt copies unasked.
const LockFile = ".terraform.lock.hcl"

// Copy is what Terragrunt copies for one unit.
type Copy struct {
	// Top is the directory before the //, Root that of the code, and Unit that of the terragrunt.hcl.
	Top, Root, Unit string
	// Include holds the globs of include_in_copy. Terragrunt tries each from Top, and from Unit.
	Include []string
	// Added names the files that the unit puts beside the code.
	Added []string
	// Cache is the unit's download_dir, or "" for the cache in its own directory.
	Cache string
}

// Of gives the copy of a unit whose module lies in the tree.
func Of(files *tree.Tree, u *graph.Unit) Copy {
	c := Copy{Top: u.Dir, Root: u.ModuleDir(), Unit: u.Dir, Added: []string{path.Base(u.Own.File.Path)}}
	if u.Source.Text != "" {
		c.Top = files.Join(u.Dir, source.Parse(u.Source.Text).Address)
	}
	for _, layer := range u.Own.Layers() {
		for _, block := range layer.File.Blocks("terraform") {
			c.Include = append(c.Include, eval.Texts(layer.Attribute(block.Body, "include_in_copy"))...)
		}
	}
	if dir := eval.Text(u.Own.Scalar("download_dir")); dir != "" && eval.KnownText(dir) {
		c.Cache = files.Join(u.Dir, dir)
	}
	if state := u.RemoteState; state != nil && !state.Generate.IsNull() {
		c.Added = append(c.Added, eval.Text(eval.Field(state.Generate, "path")))
	}
	for _, generate := range u.Generates {
		c.Added = append(c.Added, generate.Path)
	}
	return c
}

// Source spells the terraform.source that makes this copy.
func (c Copy) Source() string {
	top := tree.Rel(c.Unit, c.Top)
	if top != "." && !strings.HasPrefix(top+"/", "../") {
		top = "./" + top
	}
	if c.Top == c.Root {
		return top
	}
	return top + "//" + tree.Rel(c.Top, c.Root)
}

// Holds reports whether the copy has the file at name, if the checkout has.
func (c Copy) Holds(name string) bool {
	// The unit's own files are copied a second time, over the code.
	return c.takes(c.Top, name) || c.Unit == c.Root && c.makesRoot() && c.takes(c.Unit, name)
}

// makesRoot reports whether the copy of the top has the directory that Terraform is to run in. In a hidden one, as
// with source = "../..//.infra/app", something must be included first.
func (c Copy) makesRoot() bool {
	root := tree.Rel(c.Top, c.Root)
	isInside := func(glob string) bool { return tree.Within(root, glob) }
	return c.takes(c.Top, c.Root) || slices.ContainsFunc(c.Include, isInside)
}

func (c Copy) takes(dir, name string) bool {
	if !tree.Within(dir, name) {
		return false
	}
	below := tree.Rel(dir, name)
	if !hidden(strings.TrimSuffix(below, LockFile)) {
		return true
	}
	// A glob that matches a directory takes all that is below it.
	for ; below != "."; below = path.Dir(below) {
		if slices.ContainsFunc(c.Include, func(glob string) bool { return matches(glob, below) }) {
			return true
		}
	}
	return false
}

// include adds a glob whose start is a path of the tree. Inside the unit it is short, and stays right in a move.
func (c *Copy) include(glob string) {
	from := c.Top
	if c.Unit == c.Root && tree.Within(c.Unit, glob) && !hidden(tree.Rel(c.Top, c.Unit)) {
		from = c.Unit
	}
	c.Include = append(c.Include, tree.Rel(from, glob))
}

// Included spells the globs from the repository's root, as they will be after a move. Each is taken to start from the
// unit, unless only the top has what it names.
func (c Copy) Included(files *tree.Tree, moved func(string) string) []string {
	var globs []string
	for _, glob := range c.Include {
		first, _, _ := strings.Cut(glob, "/")
		isIn := func(dir string) bool { return files.Lstat(path.Join(dir, first)) != tree.Missing }
		from := c.Unit
		if !isIn(c.Unit) && isIn(c.Top) {
			from = c.Top
		}
		globs = append(globs, moved(path.Join(from, glob)))
	}
	return globs
}

// place is where the copy lies. The two names stand for Terragrunt's hashes.
func (c Copy) place(files *tree.Tree) *module.Copy {
	cache := cmp.Or(c.Cache, path.Join(c.Unit, tree.TerragruntCache))
	return &module.Copy{Of: c.Top, At: files.Abs(path.Join(cache, "Hq3Zk8", "x7TbW0"))}
}

// hidden reports whether any name in a relative path starts with a dot.
func hidden(name string) bool { return name != "." && strings.Contains("/"+name, "/.") }

func matches(glob, name string) bool {
	matched, _ := doublestar.Match(glob, name)
	return matched
}

// above gives the lowest directory that holds both dir and name.
func above(dir, name string) string {
	for dir != "." && !tree.Within(dir, name) {
		dir = path.Dir(dir)
	}
	return dir
}
