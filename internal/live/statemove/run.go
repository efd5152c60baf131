package statemove

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/progress"
	"github.com/tfrewire/tfrewire/internal/live/statestore"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// session is one command's work with real states.
type session struct {
	graph   *graph.Graph
	options Options
	space   *statestore.Space
	// current is the work tree.
	current *statestore.Version
	task    progress.Task
}

// step is what is done with one state.
type step func(*transfer, context.Context) error

// withStates gives work a session for the jobs, if there are any. One job's failure is its own, unless all fail.
func withStates(
	ctx context.Context, g *graph.Graph, options Options, title string, jobs []*job, work func(*session) error,
) error {
	if len(jobs) == 0 {
		return nil
	}
	if err := withSession(ctx, g, options, title, len(jobs), work); err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.failure == nil }) {
		return nil
	}
	if problem, ok := errors.AsType[diag.Diagnostic](jobs[0].failure); ok {
		return problem
	}
	return diag.Errorf(Unreachable, "Cannot reach any state",
		"In %s: %s\n\nCheck the credentials and the backend, and run the command again.",
		jobs[0].Unit, strings.TrimSpace(jobs[0].failure.Error()))
}

// withSession gives work a session whose progress has so many steps.
func withSession(
	ctx context.Context, g *graph.Graph, options Options, title string, steps int, work func(*session) error,
) error {
	space, err := statestore.NewSpace(ctx, options.Options)
	if err != nil {
		return err
	}
	defer space.Close()
	s := &session{graph: g, options: options, space: space}
	s.current, err = space.Version(nil)
	if err != nil {
		return err
	}
	s.task = progress.Or(options.Progress).Start(title, steps)
	defer s.task.Close()
	return work(s)
}

// onEach takes one step with every job, in the work tree.
func onEach(ctx context.Context, g *graph.Graph, options Options, title string, jobs []*job, work step) error {
	return withStates(ctx, g, options, title, jobs, func(s *session) error { return s.each(ctx, jobs, nil, work) })
}

// each works on the jobs in parallel. unpinned is the version in which the pinned among them have no pin.
func (s *session) each(ctx context.Context, jobs []*job, unpinned *statestore.Version, work step) error {
	return s.space.Each(ctx, len(jobs), func(ctx context.Context, worker *statestore.Worker, i int) error {
		t := &transfer{job: jobs[i], session: s, worker: worker, unpinnedVersion: unpinned}
		t.run(ctx, work)
		if !t.counted {
			t.counted = true
			s.task.Step()
		}
		return nil
	})
}

// move copies the states. A unit's Terragrunt reads its dependencies' outputs, so in the version without pins it
// can run only after their states have moved.
func (s *session) move(ctx context.Context, jobs []*job) error {
	copiedBefore := where(jobs, func(j *job) bool { return !j.pinned() })
	if err := s.each(ctx, copiedBefore, nil, (*transfer).move); err != nil {
		return err
	}
	pinned := where(jobs, (*job).pinned)
	for _, wave := range inWaves(s.graph, pinned) {
		if err := s.eachUnpinned(ctx, jobs, where(wave, (*job).going), (*transfer).move); err != nil {
			return err
		}
	}
	// Where a pin has had to stay, the commit is not the one that the earlier units were read in.
	for {
		going := where(pinned, (*job).going)
		unproved := where(going, func(j *job) bool { return j.provedAmong != len(going) })
		if len(unproved) == 0 {
			return nil
		}
		if err := s.eachUnpinned(ctx, jobs, unproved, (*transfer).prove); err != nil {
			return err
		}
	}
}

// eachUnpinned works on some of the jobs, in the version that would be committed if no more of them failed.
func (s *session) eachUnpinned(ctx context.Context, all, some []*job, work step) error {
	if len(some) == 0 {
		return nil
	}
	d := unpinning(s.graph, where(all, (*job).done))
	changes, err := d.Changes()
	if err != nil {
		return err
	}
	version, err := s.space.Version(changes)
	if err != nil {
		return err
	}
	going := len(where(all, (*job).going))
	for _, j := range some {
		j.provedAmong = going
	}
	err = s.each(ctx, some, version, work)
	keepTogether(all)
	return err
}

// inWaves groups jobs so that each unit comes after all that it depends on, at any distance.
func inWaves(g *graph.Graph, jobs []*job) [][]*job {
	edges := g.DeclaredEdges()
	moving := map[string]int{}
	for _, j := range jobs {
		moving[j.Unit] = 1
	}
	depths := map[string]int{}
	var depth func(dir string) int
	depth = func(dir string) int {
		if known, seen := depths[dir]; seen {
			return known
		}
		// This ends a cycle.
		depths[dir] = 0
		deepest := 0
		for _, before := range edges[dir] {
			deepest = max(deepest, depth(before)+moving[before])
		}
		depths[dir] = deepest
		return deepest
	}
	waves := make([][]*job, len(jobs)+1)
	for _, j := range jobs {
		waves[depth(j.Unit)] = append(waves[depth(j.Unit)], j)
	}
	return slices.DeleteFunc(waves, func(wave []*job) bool { return len(wave) == 0 })
}
