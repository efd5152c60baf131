package repair

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// spellings offers spellings of the paths in a quoted template: from where they started, and then from
// directories that do not move.
func (c failure) spellings() []patches {
	offers := []patches{slices.Concat(c.changes, c.textEdits())}
	if c.role.relative {
		return offers
	}
	for _, start := range c.viewer.fixedDirs() {
		if offer := c.startingFrom(start); offer != nil {
			offers = append(offers, offer)
		}
	}
	return append(offers, c.searched())
}

// parts gives the text of each part of a template before and after. A literal stands as its source.
func (c failure) parts() (was, now []string) {
	for _, part := range operands(c.expr) {
		if isLiteral(part) {
			was = append(was, c.file.Text(part.Range()))
			now = append(now, c.file.Text(part.Range()))
			continue
		}
		repaired, ok := c.file.patched(part, c.changes.inside(part.Range()))
		if !ok {
			repaired = part
		}
		was = append(was, eval.Text(c.viewer.before(part)))
		now = append(now, eval.Text(c.viewer.after(repaired)))
	}
	return was, now
}

// textEdits gives the edits of a template's literal text that set its paths right, as "../vpc" to "../../vpc".
func (c failure) textEdits() patches {
	speller := c.viewer.matcher(c.role)
	was, now := c.parts()
	var edits patches
	for i, part := range operands(c.expr) {
		if !isLiteral(part) {
			continue
		}
		words := word.FindAllStringIndex(was[i], -1)
		if speller.IsPath() {
			words = [][]int{{0, len(was[i])}}
		}
		// From the last word to the first, so that an edit shifts none that is still to come.
		for _, span := range slices.Backward(words) {
			start, end := span[0], span[1]
			pathIn := func(parts []string) spelling {
				head := strings.Join(parts[:i], "") + parts[i][:start]
				tail := parts[i][end:] + strings.Join(parts[i+1:], "")
				return speller.around(head, was[i][start:end], tail)
			}
			if middle, ok := speller.respell(pathIn(was).String(), pathIn(now)); ok {
				offset := part.Range().Start.Byte
				edits = append(edits, patch{Edit: edit.Edit{Start: offset + start, End: offset + end, Text: middle}})
				now[i] = now[i][:start] + middle + now[i][end:]
			}
		}
	}
	return edits
}

// fixedDir is a directory that is the same for all of a file's viewers, and the call that gives it.
type fixedDir struct{ call, dir string }

func (v viewer) fixedDirs() []fixedDir {
	if v.config == nil {
		return nil
	}
	var dirs []fixedDir
	if v.config.Via != nil {
		dirs = append(dirs, fixedDir{"get_parent_terragrunt_dir()", path.Dir(v.move.Path(v.config.File.Path))})
	}
	if inGit(v.move) {
		dirs = append(dirs, fixedDir{"get_repo_root()", "."})
	}
	return dirs
}

// inGit reports whether Terragrunt can find the repository's root, for which it asks git.
func inGit(m *paths.Move) bool { return m.Before.Lstat(".git") != tree.Missing }

// startingFrom makes a quoted path start from a fixed directory, and keeps as much of its end as it can:
// "../../modules/${local.name}" becomes "${get_repo_root()}/modules/${local.name}".
func (c failure) startingFrom(from fixedDir) patches {
	speller := c.viewer.matcher(c.role)
	was, now := c.parts()
	for i, part := range operands(c.expr) {
		if !isLiteral(part) {
			continue
		}
		// In "-var-file=../common.tfvars", the path starts after the flag.
		flag := strings.LastIndexByte(was[0], '=') + 1
		wanted := spelling{c.file.move.Before.Abs(from.dir), now[i], strings.Join(now[i+1:], "")}
		if middle, ok := speller.spell(strings.Join(was, "")[flag:], wanted); ok {
			start := hcl.Range{Start: hcl.Pos{Byte: c.expr.Range().Start.Byte + len(`"`) + flag}, End: part.Range().End}
			return c.changes.replaced(start, replacing(start, "${"+from.call+"}"+middle, ""))
		}
	}
	return nil
}

// climbsToFile matches a quoted path from the unit up to a file, after the flag that takes it.
var climbsToFile = regexp.MustCompile(`^"(-[\w-]+=)?(?:\$\{get_terragrunt_dir\(\)\}/)?(?:\.\./)+(\w[\w./-]*)"$`)

// searched finds a file above the unit at any depth: "../env.hcl" becomes find_in_parent_folders("env.hcl").
// A search that fails is an error, so each viewer must have the file in git.
func (c failure) searched() patches {
	match := climbsToFile.FindStringSubmatch(c.file.Text(c.expr.Range()))
	if match == nil || c.viewer.config == nil || c.role.Stay {
		return nil
	}
	flag, name := match[1], match[2]
	files := c.file.move.Before
	for _, v := range c.file.viewers {
		to, ok := v.matcher(c.role).Target(strings.TrimPrefix(eval.Text(v.before(c.expr)), flag))
		if !ok || files.Stat(to.Was) != tree.File || !files.Tracked(to.Was) {
			return nil
		}
	}
	search := "find_in_parent_folders(" + spell.Quote(name) + ")"
	if flag != "" {
		search = `"` + flag + "${" + search + `}"`
	}
	return replacing(c.expr.Range(), search, "")
}
