package deliver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// ReleaseOptions say how a plan becomes a new version of a clone's modules.
type ReleaseOptions struct {
	// Base is the hash of the pinned commit.
	Base   string
	Branch BranchName
	// Tag is optional. An existing tag must hold the result already.
	Tag string
	// Command regenerates the commits, and goes in their messages.
	Command string
	// DryRun works the hashes out without storing an object.
	DryRun bool
	// Beside are the other releases of this run, whose branch names are taken though not yet created.
	Beside []*Release
}

// Release is commits on top of a pinned one. No ref reaches new ones until Publish.
type Release struct {
	// Dir is the clone.
	Dir  string `json:"dir"`
	Base string `json:"base"`
	// Tip is the commit to pin. It is Base when the plan changes nothing.
	Tip string `json:"tip"`
	// Branch is empty when there is no work, or when the tag alone holds the result.
	Branch string `json:"branch,omitempty"`
	Tag    string `json:"tag,omitempty"`
	// Reused is set when the commits were there already.
	Reused  bool         `json:"reused,omitempty"`
	Commits []Commit     `json:"commits"`
	Files   []FileChange `json:"files"`

	series    *series
	commonDir string
	// missing are the refs that Publish creates.
	missing []string
	dryRun  bool
}

// BuildRelease makes the commits of a plan whose content comes from Files. It moves no ref.
func BuildRelease(ctx context.Context, c *git.Clone, p plan.Plan, options ReleaseOptions) (*Release, error) {
	s, err := newSeries(c.Repo().Snapshot(ctx, options.Base))
	if err != nil {
		return nil, err
	}
	if err := s.build(p.Steps); err != nil {
		return nil, err
	}
	r := &Release{
		Dir: c.Dir, Base: s.base, Tip: s.base, Commits: []Commit{}, Files: fileChanges(s.outcomes()),
		series: s, commonDir: c.CommonDir, dryRun: options.DryRun,
	}
	if len(s.steps) == 0 {
		return r, nil
	}
	existing, err := r.name(ctx, options)
	if err != nil {
		return nil, err
	}
	r.Reused = existing != ""
	if r.Reused {
		r.Commits, err = s.history(ctx, existing)
	} else {
		r.Commits, err = commitRelease(ctx, c, s, options)
	}
	if err != nil {
		return nil, err
	}
	r.Tip = r.Commits[len(r.Commits)-1].Hash
	return r, nil
}

// name chooses the refs, and gives the commit that holds the result already, if there is one.
func (r *Release) name(ctx context.Context, options ReleaseOptions) (existing string, err error) {
	r.Tag = options.Tag
	if r.Tag != "" {
		if existing, err = r.tagged(ctx, options.Beside); err != nil {
			return "", err
		}
	}
	// Where the tag holds the result already, only a branch on that very commit is named with it.
	fits := func(b ref) bool { return existing == "" || b.hash == existing }
	branch, tip, err := r.series.chooseBranch(ctx, options.Branch, reservedBy(options.Beside, r.commonDir), fits)
	if existing != "" {
		if tip != "" {
			r.Branch = branch
		}
		return existing, nil
	}
	r.Branch = branch
	if tip == "" {
		r.missing = append(r.missing, git.Heads+branch)
	}
	if r.Tag != "" {
		r.missing = append(r.missing, git.Tags+r.Tag)
	}
	return tip, err
}

// tagged gives the commit of the tag, or "" if the name is free. A tag is never moved.
func (r *Release) tagged(ctx context.Context, beside []*Release) (string, error) {
	if err := checkRefName("tag", git.Tags, r.Tag); err != nil {
		return "", err
	}
	hasTag := func(other *Release) bool { return other.commonDir == r.commonDir && other.Tag == r.Tag }
	if slices.ContainsFunc(beside, hasTag) {
		return "", diag.Errorf("tag-taken", "The tag "+r.Tag+" is taken",
			"Units pin several refs of %s, and one tag cannot name the new version of each. "+
				"Leave out --module-tag, or convert them in separate runs.", r.Dir)
	}
	commit, err := r.series.repo.Peek(ctx, git.Tags+r.Tag+"^{commit}")
	if err != nil || commit == "" {
		return "", err
	}
	root, err := r.series.repo.Peek(ctx, commit+"^{tree}")
	if err != nil {
		return "", err
	}
	if same, err := r.series.holds(ctx, commit, root); same || err != nil {
		return commit, err
	}
	return "", diag.Errorf("tag-taken", "The tag "+r.Tag+" is taken",
		"In %s it names a commit that does not hold this result on top of %.12s. Pass another name to --module-tag.",
		r.Dir, r.Base)
}

func commitRelease(ctx context.Context, c *git.Clone, s *series, options ReleaseOptions) ([]Commit, error) {
	by, err := readAuthorship(ctx, c.Repo(), options.Command)
	if err != nil {
		return nil, err
	}
	if options.Tag == "" {
		// The hash goes into the units, so it must not depend on the clock.
		base, err := c.Decode(ctx, s.base)
		if err != nil {
			return nil, err
		}
		by = by.at(base.Committer.When.Add(time.Second))
	}
	if options.DryRun {
		return s.encode(by)
	}
	return s.commit(ctx, by)
}

// Diff renders the release's net change, with every path below prefix.
func (r *Release) Diff(ctx context.Context, prefix string) (string, error) {
	return r.series.diff(ctx, prefix)
}

// Publish creates the branch and the tag, both or neither. undo deletes what it created.
func (r *Release) Publish(ctx context.Context) (undo func() error, err error) {
	if r.dryRun {
		return nil, errors.New("a dry run cannot be published")
	}
	// A git that is stopped while it moves a ref leaves the ref locked.
	steady := context.WithoutCancel(ctx)
	var created []string
	undo = func() error {
		var failures []error
		for _, name := range created {
			failures = append(failures, r.series.repo.DropRef(steady, name, r.Tip))
		}
		return errors.Join(failures...)
	}
	for _, name := range r.missing {
		if err = ctx.Err(); err == nil {
			err = r.create(steady, name, &created)
		}
		if err != nil {
			return nil, errors.Join(err, undo())
		}
	}
	return undo, nil
}

// create accepts a ref that another release of the same commits has made since Build.
func (r *Release) create(ctx context.Context, name string, created *[]string) error {
	if now, err := r.series.repo.Peek(ctx, name); err != nil || now == r.Tip {
		return err
	}
	*created = append(*created, name)
	return r.series.repo.MoveRef(ctx, name, "", r.Tip)
}

// reservedBy gives the branches that releases hold in one repository.
func reservedBy(releases []*Release, commonDir string) (branches []string) {
	for _, r := range releases {
		if r.commonDir == commonDir && r.Branch != "" {
			branches = append(branches, r.Branch)
		}
	}
	return branches
}
