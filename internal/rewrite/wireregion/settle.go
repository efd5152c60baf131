package wireregion

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// settle takes the first way of each need, and drops the ways that the proof refuses until it passes.
func (s *survey) settle(needs []*need) (*draft.Trial, error) {
	homeFiles := s.missingFiles()
	if err := s.checkHomeFiles(homeFiles); err != nil {
		return nil, err
	}
	globals := slices.Clone(s.globals)
	for {
		ways := firstWays(needs)
		sites := sitesOf(ways)
		files := slices.Concat(homeFiles, s.globalFiles(globals, sites))
		trial, err := s.try(sites, files)
		if err == nil && len(trial.Differences) == 0 {
			return trial, nil
		}
		if len(ways) == 0 {
			return nil, refusal(trial, err)
		}
		// Global units that disagree about their region get no file, and keep what each has.
		holdsCulprit := func(dir string) bool { return err == nil && tree.Within(dir, trial.Differences[0].Dir) }
		if i := slices.IndexFunc(globals, holdsCulprit); i >= 0 {
			globals = slices.Delete(globals, i, i+1)
			continue
		}
		s.dropCulprits(needs, s.suspects(ways, trial), files, refusal(trial, err))
	}
}

// checkHomeFiles refuses the region files that would change a unit by being there, since it looks for one.
func (s *survey) checkHomeFiles(files []tree.Change) error {
	for _, file := range files {
		if !emit.MayEdit(s.graph, file.Path) {
			return diag.Errorf("region-file", "Cannot write a region.hcl",
				"%s would be ignored by git, excluded by the config, or in another repository. Change that, "+
					"and run this again.", file.Path)
		}
	}
	trial, err := s.try(nil, files)
	if err != nil || len(trial.Differences) == 0 {
		return err
	}
	first := trial.Differences[0]
	return diag.Errorf("region-file", "A new region.hcl would change a unit",
		"%s, which gets something else where there is no such file. Write the region's region.hcl by hand, and "+
			"run this again.", first).At(first.Where)
}

func refusal(trial *draft.Trial, err error) error {
	if err != nil {
		return err
	}
	if len(trial.Differences) > 0 {
		return &draft.Refusal{Differences: trial.Differences}
	}
	return nil
}

func (s *survey) globalFiles(dirs []string, sites []site) []tree.Change {
	var files []tree.Change
	for _, dir := range dirs {
		if file := s.globalFile(dir, s.lift(sites)); file != nil && s.graph.Tree.Lstat(file.Path) == tree.Missing {
			files = append(files, *file)
		}
	}
	return files
}

// firstWays lists the first way of each need, each once.
func firstWays(needs []*need) []way {
	var ways []way
	for _, n := range needs {
		if len(n.ways) > 0 && !slices.ContainsFunc(ways, n.ways[0].equals) {
			ways = append(ways, n.ways[0])
		}
	}
	return ways
}

func (w way) equals(other way) bool { return slices.Equal(w, other) }

// sitesOf lists each site once. Units may disagree only on how to spell what an input says today.
func sitesOf(ways []way) []site {
	var sites []site
	seen := map[site]bool{}
	for _, st := range slices.Concat(ways...) {
		key := st
		if st.kind == input {
			key.old = ""
		}
		if !seen[key] {
			sites = append(sites, st)
		}
		seen[key] = true
	}
	return sites
}

// suspects lists the ways that edit a file of the first unit that differs, or else all of them.
func (s *survey) suspects(ways []way, trial *draft.Trial) []way {
	if trial == nil || trial.Differences[0].Root == nil {
		return ways
	}
	u := trial.Differences[0].Root
	seen := slices.DeleteFunc(slices.Clone(ways), func(w way) bool {
		return !slices.ContainsFunc(w, func(st site) bool {
			return slices.Contains(u.Vars.Files, st.file) || slices.Contains(s.usersOf(st.file), u) ||
				slices.ContainsFunc(s.viewers[st.file], func(v viewer) bool { return v.unit == u })
		})
	})
	if len(seen) == 0 {
		return ways
	}
	return seen
}

// dropCulprits takes from the needs each suspect that fails by itself, or all of them if they only fail together.
func (s *survey) dropCulprits(needs []*need, suspects []way, files []tree.Change, together error) {
	dropped := false
	for _, w := range suspects {
		if err := refusal(s.try(w, files)); err != nil {
			drop(needs, w, err)
			dropped = true
		}
	}
	if dropped {
		return
	}
	for _, w := range suspects {
		drop(needs, w, together)
	}
}

func drop(needs []*need, w way, why error) {
	cause := fmt.Sprintf("The edits of %s do not fit together. %s", path.Base(w[0].file), byHand)
	if refused, ok := errors.AsType[*draft.Refusal](why); ok {
		cause = describe(w, refused.Differences[0])
	}
	for _, n := range needs {
		if slices.ContainsFunc(n.ways, w.equals) {
			n.ways, n.cause = slices.DeleteFunc(n.ways, w.equals), cause
		}
	}
}

func describe(w way, difference compare.Difference) string {
	return fmt.Sprintf("An edit of %s was not made. %s. Put that right, and run this again.", w[0].file, difference)
}
