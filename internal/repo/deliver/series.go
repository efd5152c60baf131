package deliver

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/parallel"
	"github.com/tfrewire/tfrewire/internal/files/diff"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// series is a plan as trees on top of a commit. Nothing of it is in the repository until commit.
type series struct {
	repo   git.Repository
	config git.Settings
	base   string
	// unborn says that the series goes onto commits above base that a dry run has not made.
	unborn  bool
	objects *objectBuilder
	files   *fileTracker
	// steps leaves out those that change nothing.
	steps []builtStep
	// stored turns a file's planned content into what its blob holds.
	stored func(name string, file version) []byte
	// onDisk gives a file of the work tree that was read already, which is usually what the base holds. It may be nil.
	onDisk func(name string) ([]byte, error)
}

type builtStep struct {
	title, body string
	trailers    Trailers
	tree        plumbing.Hash
	// index is its place in the plan.
	index int
}

func newSeries(on git.Snapshot, err error) (*series, error) {
	if err != nil {
		return nil, err
	}
	return &series{
		repo:    on.Repo,
		config:  on.Settings,
		base:    on.Commit,
		objects: newObjectBuilder(on.Files),
		files:   newFileTracker(on.Files.Mode),
		stored:  func(_ string, file version) []byte { return file.data },
	}, nil
}

func (s *series) build(steps []plan.Step) error {
	start, err := s.objects.encode(s.objects.tree("."))
	if err != nil {
		return err
	}
	previous := start
	for i, step := range steps {
		root, err := s.buildStep(step)
		if err != nil {
			return err
		}
		if root == previous {
			continue
		}
		previous = root
		s.steps = append(s.steps, builtStep{
			title:    step.Title,
			body:     step.Body,
			trailers: Trailers{Kind: step.Kind, Rollout: step.Rollout},
			tree:     root,
			index:    i,
		})
	}
	if previous == start {
		s.steps = nil
	}
	return nil
}

func (s *series) buildStep(step plan.Step) (plumbing.Hash, error) {
	touched, err := s.files.apply(step.Changes)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	entries := make(map[string]git.Entry, len(touched))
	var written []string
	var contents [][]byte
	for name, file := range touched {
		entries[name] = git.Entry{Mode: file.mode, Hash: s.objects.base.At(file.origin).Hash}
		if file.data != nil {
			written = append(written, name)
			contents = append(contents, s.stored(name, file))
		}
	}
	for i, blob := range parallel.Map(contents, hashedBlob) {
		hash, err := s.objects.storage.SetEncodedObject(blob)
		if err != nil {
			return hash, err
		}
		entries[written[i]] = git.Entry{Mode: entries[written[i]].Mode, Hash: hash}
	}
	return s.objects.update(entries)
}

// result is the hash of the last tree.
func (s *series) result() string { return s.steps[len(s.steps)-1].tree.String() }

// outcomes leaves out the files that end as they began.
func (s *series) outcomes() []outcome {
	return slices.DeleteFunc(s.files.net(), func(o outcome) bool {
		return o.path == o.origin && s.objects.dirs.At(o.path) == s.objects.base.At(o.path)
	})
}

// diff renders the net change, from blob to blob.
func (s *series) diff(ctx context.Context, prefix string) (string, error) {
	outcomes := s.outcomes()
	files := parallel.Map(outcomes, func(o outcome) diff.File {
		file := diff.File{
			Old: diff.Side{Path: o.origin, Mode: s.objects.base.At(o.origin).Mode},
			New: diff.Side{Path: o.path, Mode: o.mode},
		}
		if o.data != nil {
			file.New.Data, file.Old.Data = s.stored(o.path, o.version), s.sameOnDisk(o.origin)
		}
		return file
	})
	var wanted []plumbing.Hash
	var sides []*diff.Side
	for i, o := range outcomes {
		if old := &files[i].Old; old.Mode != filemode.Empty && old.Data == nil && (o.data != nil || o.path == "") {
			wanted = append(wanted, s.objects.base.At(o.origin).Hash)
			sides = append(sides, old)
		}
	}
	contents, err := s.repo.Read(ctx, wanted)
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
		if data, err := s.onDisk(name); err == nil && blobHash(data) == s.objects.base.At(name).Hash {
			return data
		}
	}
	return nil
}
