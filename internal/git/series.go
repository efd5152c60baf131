package git

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/diff"
	"github.com/tfrewire/tfrewire/internal/parallel"
	"github.com/tfrewire/tfrewire/internal/plan"
)

// series is a plan as trees on top of a commit. Nothing of it is in the repository until commit.
type series struct {
	repo   repository
	config settings
	base   string
	// unborn says that the series goes onto commits above base that a dry run has not made.
	unborn bool
	draft  *draft
	ledger *ledger
	// steps leaves out those that change nothing.
	steps []builtStep
	// stored turns a file's planned content into what its blob holds.
	stored func(name string, file version) []byte
	// onDisk gives a file of the work tree that was read already, which is usually what the base holds. It may be nil.
	onDisk func(name string) ([]byte, error)
}

type builtStep struct {
	title, body string
	tree        plumbing.Hash
	// index is its place in the plan.
	index int
}

// footing is what a series needs to know of a repository and the commit that it builds on.
type footing struct {
	repo   repository
	base   string
	config settings
	files  listing
}

func (r repository) footing(ctx context.Context, base string) (f footing, err error) {
	f = footing{repo: r, base: base}
	if f.config, err = r.settings(ctx); err == nil {
		f.files, err = r.list(ctx, base)
	}
	return f, err
}

func newSeries(on footing, err error) (*series, error) {
	if err != nil {
		return nil, err
	}
	return &series{
		repo: on.repo, config: on.config, base: on.base, draft: newDraft(on.files), ledger: newLedger(on.files.mode),
		stored: func(_ string, file version) []byte { return file.data },
	}, nil
}

func (s *series) build(steps []plan.Step) error {
	start, err := s.draft.encode(s.draft.tree("."))
	if err != nil {
		return err
	}
	previous := start
	for i, step := range steps {
		root, err := s.buildStep(step)
		if err != nil {
			return err
		}
		if root != previous {
			s.steps, previous = append(s.steps, builtStep{step.Title, step.Body, root, i}), root
		}
	}
	if previous == start {
		s.steps = nil
	}
	return nil
}

func (s *series) buildStep(step plan.Step) (plumbing.Hash, error) {
	touched, err := s.ledger.apply(step.Changes)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	entries := make(map[string]entry, len(touched))
	var written []string
	var contents [][]byte
	for name, file := range touched {
		if entries[name] = (entry{file.mode, s.draft.base.at(file.origin).hash}); file.data != nil {
			written, contents = append(written, name), append(contents, s.stored(name, file))
		}
	}
	for i, blob := range parallel.Map(contents, hashedBlob) {
		hash, err := s.draft.storage.SetEncodedObject(blob)
		if err != nil {
			return hash, err
		}
		entries[written[i]] = entry{entries[written[i]].mode, hash}
	}
	return s.draft.update(entries)
}

// result is the hash of the last tree.
func (s *series) result() string { return s.steps[len(s.steps)-1].tree.String() }

// outcomes leaves out the files that end as they began.
func (s *series) outcomes() []outcome {
	return slices.DeleteFunc(s.ledger.net(), func(o outcome) bool {
		return o.path == o.origin && s.draft.dirs.at(o.path) == s.draft.base.at(o.path)
	})
}

// diff renders the net change, from blob to blob.
func (s *series) diff(ctx context.Context, prefix string) (string, error) {
	outcomes := s.outcomes()
	files := parallel.Map(outcomes, func(o outcome) diff.File {
		file := diff.File{Old: diff.Side{Path: o.origin, Mode: s.draft.base.at(o.origin).mode}, New: diff.Side{Path: o.path, Mode: o.mode}}
		if o.data != nil {
			file.New.Data, file.Old.Data = s.stored(o.path, o.version), s.sameOnDisk(o.origin)
		}
		return file
	})
	var wanted []plumbing.Hash
	var sides []*diff.Side
	for i, o := range outcomes {
		if old := &files[i].Old; old.Mode != filemode.Empty && old.Data == nil && (o.data != nil || o.path == "") {
			wanted, sides = append(wanted, s.draft.base.at(o.origin).hash), append(sides, old)
		}
	}
	contents, err := s.repo.read(ctx, wanted)
	if err != nil {
		return "", err
	}
	for i, side := range sides {
		side.Data = contents[i]
	}
	return diff.Unified(files, prefix)
}

// sameOnDisk gives the content of a file at the base where the work tree has just that, or else nil.
func (s *series) sameOnDisk(name string) []byte {
	if s.onDisk != nil && name != "" {
		if data, err := s.onDisk(name); err == nil && blobHash(data) == s.draft.base.at(name).hash {
			return data
		}
	}
	return nil
}
