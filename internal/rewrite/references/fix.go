package references

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Mention is a line of a tracked file that names a path from before a move.
type Mention struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Path is the old path as the line spells it.
	Path string `json:"path"`
}

// Request names a move, which may have been made long ago.
type Request struct {
	// Plan holds what is still to do of the move, and Mentions what that leaves.
	Plan     plan.Plan
	Mentions []Mention
	// Dir holds the units that have moved. From, if set, is the old path of Dir itself.
	Dir, From string
}

// Result is a request's plan and mentions, once the references follow.
type Result struct {
	Plan     plan.Plan
	Mentions []Mention
	// Fixed lists the files that were rewritten.
	Fixed       []string
	Diagnostics diag.List
}

// Offer leaves a request as it is, with a note if Fix would have something to do.
func Offer(request Request) Result {
	result := Result{Plan: request.Plan, Mentions: request.Mentions}
	if slices.ContainsFunc(request.Mentions, func(mention Mention) bool {
		return slices.Contains(ownersFiles, mention.File) || ciFile.MatchString(mention.File)
	}) {
		result.Diagnostics = diag.List{diag.Warnf("references", "Code owners or CI files name old paths",
			"Pass --fix-references to rewrite them. That also works after the move.").With(diag.Note)}
	}
	return result
}

// Fix adds a step that has code owners and CI files follow a move. g is the repository before the request's plan.
func Fix(g *graph.Graph, request Request) (Result, error) {
	after, renamed := applied(g.Tree, request.Plan)
	units, err := formerDirs(after, request)
	if err != nil {
		return Result{}, err
	}
	m := movesInto(after, units, renamed)
	justMoved := slices.DeleteFunc(slices.Clone(m.moved), func(f file) bool { return renamed[f.to] == "" })

	result := Result{Plan: request.Plan}
	names := slices.DeleteFunc(slices.Concat(ownersFiles, ciFiles(after)), func(name string) bool {
		return !after.Tracked(name) || !after.Writable(name) || g.Options.Config.Excludes(name)
	})
	contents := map[string][]byte{}
	for _, name := range names {
		src, err := after.Read(name)
		if err != nil {
			continue
		}
		fixed, err := m.fixFile(name, src, justMoved)
		if err != nil {
			result.Diagnostics = append(result.Diagnostics, diag.Warnf("references", "Cannot read a CI file",
				"Its paths were left as they are (%v). Correct the file and run again, or change them by hand.",
				err).In(name, 0))
		} else if !bytes.Equal(src, fixed) {
			contents[name] = fixed
		}
	}
	if len(contents) > 0 {
		if err := result.write(g.Reload(after), contents); err != nil {
			return Result{}, err
		}
	}
	after, _ = applied(g.Tree, result.Plan)
	result.Mentions = m.mentionsLeft(after, names, request.Mentions)
	return result, nil
}

func (m *moves) fixFile(name string, src []byte, justMoved []file) ([]byte, error) {
	if path.Base(name) == "CODEOWNERS" {
		return m.fixOwners(src, justMoved)
	}
	return m.fixCI(src)
}

// applied gives a tree as a plan leaves it, and the old paths of the files that the plan renames.
func applied(files *tree.Tree, p plan.Plan) (*tree.Tree, map[string]string) {
	renamed := map[string]string{}
	for _, step := range p.Steps {
		files = files.With(step.Changes)
		for _, change := range step.Changes {
			if change.From != "" {
				renamed[change.Path] = cmp.Or(renamed[change.From], change.From)
			}
		}
	}
	return files, renamed
}

// formerDirs gives the last directory that each moved unit had, by its present one.
func formerDirs(after *tree.Tree, request Request) (map[string]string, error) {
	if request.From != "" {
		return map[string]string{request.Dir: request.From}, nil
	}
	history, err := pins.History(after)
	units := map[string]string{}
	for dir, former := range history {
		last := former[len(former)-1]
		// Another unit may have come to the old path since.
		if tree.Within(request.Dir, dir) && after.Lstat(path.Join(last, "terragrunt.hcl")) == tree.Missing {
			units[dir] = last
		}
	}
	return units, err
}

// write adds the step, less any file that a unit reads, whose plan would change with it.
func (r *Result) write(g *graph.Graph, contents map[string][]byte) error {
	names := slices.Sorted(maps.Keys(contents))
	step, err := stepWriting(g, contents, names)
	if isRefusal(err) {
		names = slices.DeleteFunc(names, func(name string) bool {
			_, err := stepWriting(g, contents, []string{name})
			if isRefusal(err) {
				r.Diagnostics = append(r.Diagnostics, diag.Warnf("references", "A unit reads a file with old paths",
					"Rewriting it would change that unit's plan. Change it by hand, and apply the unit.").In(name, 0))
			}
			return isRefusal(err)
		})
		step, err = stepWriting(g, contents, names)
	}
	r.Plan, r.Fixed = plan.Join(r.Plan, step), names
	return err
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*draft.Refusal](err)
	return refused
}

func stepWriting(g *graph.Graph, contents map[string][]byte, names []string) (plan.Plan, error) {
	d := draft.New(g)
	for _, name := range names {
		d.Write(name, contents[name])
	}
	err := d.Step(draft.Message{
		Kind:  plan.References,
		Title: "Point code owners and CI at the new paths",
		Body:  "No unit reads these files, so no plan changes.",
	}, compare.Expect{Files: names})
	return d.Plan(), err
}

// mentionsLeft looks at the named files again, since their lines may have changed or shifted. Of the others it keeps
// what the move found.
func (m *moves) mentionsLeft(after *tree.Tree, names []string, earlier []Mention) []Mention {
	left := []Mention{}
	for _, mention := range earlier {
		if !slices.Contains(names, mention.File) {
			left = append(left, mention)
		}
	}
	for _, name := range names {
		src, _ := after.Read(name)
		for i, line := range strings.Split(string(src), "\n") {
			if old := m.oldPathIn(line); old != "" {
				left = append(left, Mention{name, i + 1, old})
			}
		}
	}
	slices.SortStableFunc(left, func(a, b Mention) int { return cmp.Compare(a.File, b.File) })
	return left
}
