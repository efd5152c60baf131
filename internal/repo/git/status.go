package git

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/sync/errgroup"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// status is what git says about a work tree.
type status struct {
	tree.Status
	head, branch string
	dirty        []string
	// hidden are tracked files that a sparse checkout keeps off the disk.
	hidden []string
	// unwatched are files whose changes git does not report: assume-unchanged and skip-worktree.
	unwatched map[string]bool
}

// readStatus asks git about the work tree. While it waits, it reads the tracked code into files.
func readStatus(ctx context.Context, where Place, files *tree.Tree) (status, error) {
	var changes string
	var answered atomic.Bool
	var slow errgroup.Group
	slow.Go(func() (err error) {
		defer answered.Store(true)
		// With "matching", git names an ignored directory and does not enter it.
		changes, err = where.Repo().Run(ctx,
			"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
			"--ignored=matching", "--untracked-files=normal", "--ignore-submodules=dirty")
		return err
	})
	s := status{
		Status:    tree.Status{Ignored: map[string]bool{}, Untracked: map[string]bool{}, Foreign: map[string]bool{}},
		unwatched: map[string]bool{},
	}
	index, err := where.Repo().Run(ctx, "ls-files", "-z", "-v", "--stage")
	for _, record := range Records(index) {
		if name := s.addTracked(where, record); isCode(name) && !answered.Load() {
			_, _ = files.Read(name)
		}
	}
	if err := cmp.Or(slow.Wait(), err); err != nil {
		return s, err
	}
	for _, record := range Records(changes) {
		s.addChange(where, record)
	}
	return s, nil
}

func (s *status) addChange(where Place, record string) {
	kind, rest, _ := strings.Cut(record, " ")
	switch kind {
	case "#":
		if head, ok := strings.CutPrefix(rest, "branch.oid "); ok && head != "(initial)" {
			s.head = head
		} else if branch, ok := strings.CutPrefix(rest, "branch.head "); ok && branch != "(detached)" {
			s.branch = branch
		}
	case "1":
		s.dirty = append(s.dirty, strings.SplitN(rest, " ", 8)[7])
	case "u":
		s.dirty = append(s.dirty, strings.SplitN(rest, " ", 10)[9])
	case "!":
		s.Ignored[strings.TrimSuffix(rest, "/")] = true
	case "?":
		name, isDir := strings.CutSuffix(rest, "/")
		s.Untracked[name] = true
		if isDir && Exists(where.Abs(name+"/.git")) {
			s.Foreign[name] = true
		}
	}
}

// addTracked reads "TAG MODE HASH STAGE\tPATH". The tag is S under skip-worktree, and in lower case
// under assume-unchanged.
func (s *status) addTracked(where Place, record string) (name string) {
	about, name, _ := strings.Cut(record, "\t")
	skipped := about[0] == 'S' || about[0] == 's'
	switch {
	case strings.HasPrefix(about[1:], " 160000"):
		s.Foreign[name] = true
	case skipped && !Exists(where.Abs(name)):
		s.hidden = append(s.hidden, name)
	case skipped || unicode.IsLower(rune(about[0])):
		s.unwatched[name] = true
	}
	return name
}
