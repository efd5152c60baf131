package deliver

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

const attributesFile = ".gitattributes"

// attributes are those of one path that make its blob differ from its file. An unspecified one is absent.
type attributes map[string]string

func readAttributes(ctx context.Context, r git.Repository, names []string) (map[string]attributes, error) {
	out, err := r.Feed(ctx, git.Terminated(names), "check-attr", "-z", "--stdin", "--all")
	all := map[string]attributes{}
	for record := range slices.Chunk(git.Records(string(out)), 3) {
		if len(record) < 3 {
			break
		}
		if all[record[0]] == nil {
			all[record[0]] = attributes{}
		}
		all[record[0]][record[1]] = record[2]
	}
	return all, err
}

// converter turns work-tree bytes, which is what a plan holds, into what `git add` would store.
type converter struct {
	config git.Settings
	files  *tree.Tree
	base   git.Listing
	// before and after hold the attributes under the present and the planned .gitattributes files.
	before, after map[string]attributes
}

func (d *delivery) converter(
	ctx context.Context, config git.Settings, base git.Listing, steps []plan.Step,
) (*converter, error) {
	var names []string
	for _, step := range steps {
		for _, change := range step.Changes {
			names = append(names, change.Path, change.From)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" || git.CheckPath(name) != nil })
	before, err := readAttributes(ctx, d.Repo(), names)
	conv := &converter{config: config, files: d.Tree, base: base, before: before, after: before}
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == attributesFile }) {
		conv.after, err = d.plannedAttributes(ctx, steps, names)
	}
	return conv, err
}

// plannedAttributes shows git a scratch work tree that holds only the planned .gitattributes files.
func (d *delivery) plannedAttributes(
	ctx context.Context, steps []plan.Step, names []string,
) (map[string]attributes, error) {
	scratch, err := os.MkdirTemp("", "tfrewire-attributes-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	planned, seen := d.planned(steps), map[string]bool{}
	for _, name := range names {
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			data, unreadable := planned.Read(path.Join(dir, attributesFile))
			if unreadable != nil {
				continue
			}
			there := filepath.Join(scratch, dir)
			if err := errors.Join(os.MkdirAll(there, 0o700),
				os.WriteFile(filepath.Join(there, attributesFile), data, 0o600)); err != nil {
				return nil, err
			}
		}
	}
	repo := git.Repository{Dir: scratch}.With("GIT_DIR="+d.GitDir, "GIT_WORK_TREE="+scratch,
		"GIT_INDEX_FILE="+filepath.Join(scratch, ".git-index"))
	return readAttributes(ctx, repo, names)
}

// planned is the tree after the steps.
func (d *delivery) planned(steps []plan.Step) *tree.Tree {
	view := d.Tree
	for _, step := range steps {
		view = view.With(step.Changes)
	}
	return view
}

var (
	crlf       = []byte("\r\n")
	expandedID = regexp.MustCompile(`\$Id:[^$\n]*\$`)
)

func (c *converter) stored(name string, file version) []byte {
	data, attrs := file.data, c.after[name]
	if file.mode == filemode.Symlink {
		return data
	}
	if attrs["ident"] == "set" {
		data = expandedID.ReplaceAllLiteral(data, []byte("$Id$"))
	}
	if bytes.Contains(data, crlf) && c.normalises(attrs, file) {
		data = bytes.ReplaceAll(data, crlf, []byte("\n"))
	}
	return data
}

// normalises follows the rules of gitattributes(5) for line endings on check-in.
func (c *converter) normalises(attrs attributes, file version) bool {
	text, specified := attrs["text"]
	if !specified {
		text = attrs["crlf"]
	}
	switch {
	case text == "unset":
		return false
	case text == "set" || text == "input" || text != "auto" && (attrs["eol"] == "lf" || attrs["eol"] == "crlf"):
		return true
	case text == "auto" || c.config.On("core.autocrlf"):
		return looksLikeText(file.data) && !c.committedWithCRLF(file.origin)
	}
	return false
}

func looksLikeText(data []byte) bool {
	return bytes.IndexByte(data, 0) < 0 && bytes.Count(data, []byte("\r")) == bytes.Count(data, crlf)
}

// committedWithCRLF needs no blob: git checks such a file out unconverted, so the two are equal.
func (c *converter) committedWithCRLF(origin string) bool {
	if origin == "" {
		return false
	}
	data, err := c.files.Read(origin)
	return err == nil && bytes.Contains(data, crlf) && blobHash(data) == c.base.At(origin).Hash
}

func blobHash(data []byte) plumbing.Hash { return plumbing.ComputeHash(plumbing.BlobObject, data) }

// opaque names the conversion of a file that only git can do, such as LFS or git-crypt, or gives "".
func (c *converter) opaque(attrs attributes) string {
	if driver := attrs["filter"]; c.config["filter."+driver+".clean"]+c.config["filter."+driver+".process"] != "" {
		return "filter=" + driver
	}
	if encoding := attrs["working-tree-encoding"]; !slices.Contains([]string{"", "unset", "UTF-8", "utf-8"}, encoding) {
		return "working-tree-encoding=" + encoding
	}
	return ""
}

// check refuses to store plain text where a filter should have run, or to move a blob away from its filter.
func (c *converter) check(o outcome) error {
	if o.path == "" || o.mode == filemode.Symlink {
		return nil
	}
	was, will := c.opaque(c.before[o.origin]), c.opaque(c.after[o.path])
	switch {
	case o.origin != "" && was != will:
		return diag.Errorf("filtered-file", "The move would change how git stores a file",
			"Its attribute is %q here, and %q at %s. Make .gitattributes cover both paths alike, "+
				"and commit that first.", was, will, o.path).In(o.origin, 0)
	case o.data != nil && will != "":
		return diag.Errorf("filtered-file", "Git stores this file through a filter",
			"It has the attribute %s, which tfrewire does not apply. Pass --no-commit, and commit the result with git.",
			will).In(o.path, 0)
	}
	return nil
}
