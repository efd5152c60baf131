package convert

import (
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// steps is the last phase: the commits, each edited into the draft and proved.
type steps struct {
	draft  *draft.Draft
	notes  diag.List
	totals Totals
	// mends says that the steps start from a tree that a merge broke.
	mends bool
	// removed lists the sites whose blocks have gone.
	removed []*site
}

// record proves the edits so far, and makes them a commit.
func (s *steps) record(kind plan.Kind, title, body string, expect compare.Expect) error {
	expect.Mends = s.mends
	err := s.draft.Step(draft.Message{Kind: kind, Title: title, Body: body}, expect)
	if _, refused := errors.AsType[*draft.Refusal](err); err != nil && !refused {
		return failed("%v", err)
	}
	return err
}

func (s *steps) forwardNeeded(verdicts *Verdicts) error {
	notes, outputs := verdicts.forwardNeeded(s.draft)
	s.notes = append(s.notes, notes...)
	return s.record(plan.Forward, "Forward the outputs that lookups read",
		"Nested modules declared these outputs, but their states did not store them.\n"+
			"Apply the producers before planning the units that read them.",
		compare.Expect{Code: outputs})
}

func (s *steps) bridge(selected *selection) error {
	if err := selected.writeBridges(s.draft); err != nil {
		return failed("%v", err)
	}
	return s.record(plan.Bridge, "Bridge "+words.Count(len(selected.bridging), "remote state block"),
		"Each module gains optional variables, and reads the remote state only\n"+
			"while they are unset. No unit sets them yet.",
		compare.Expect{Code: selected.bridgedCode(), Files: selected.bridgeTests(s.draft)})
}

func (s *steps) threadAndWire(selected *selection, calls []RemoteCall) error {
	if err := selected.writeThreads(s.draft); err != nil {
		return failed("%v", err)
	}
	code := selected.threadedCode()
	repointed := selected.repointCalls(s.draft, calls, code)
	if repointed {
		// A call that moves to a pinned module's new version may need its values at once, so it lands with the units.
		return s.wire(selected, code)
	}
	err := s.record(plan.Thread, "Thread the variables through "+words.Count(len(selected.threadedDirs()), "module"),
		"The modules above the bridges pass the new variables down, still unset.",
		compare.Expect{Code: code})
	if err != nil {
		return err
	}
	return s.wire(selected, nil)
}

// wire edits the units. code names the edits to modules that land with them.
func (s *steps) wire(selected *selection, code compare.Code) error {
	s.notes = append(s.notes, selected.repointUnits(s.draft)...)
	if err := s.draft.Flush(); err != nil {
		return failed("%v", err)
	}
	if err := selected.writeUnits(s.draft); err != nil {
		return failed("%v", err)
	}
	s.notes = append(s.notes, selected.warnings()...)
	s.totals.Units = len(selected.wirings)
	for _, r := range selected.index.reaches {
		if selected.verdicts.convertsNow(r) {
			s.totals.Lookups += len(r.Lookups)
		}
	}
	return s.record(plan.Wire, "Wire the dependencies of "+words.Count(len(selected.wirings), "unit"),
		"Each unit passes its producers' outputs as inputs, so its modules stop\n"+
			"reading the remote state. Terragrunt now knows the order to run them in.",
		compare.Expect{Code: code, Units: selected.wiredUnits()})
}

func (s *steps) contract(wired *index) error {
	finished, tests, warnings := wired.withTests(wired.finished())
	s.notes = append(s.notes, warnings...)
	var testFiles []string
	for _, test := range tests {
		if err := test.write(wired, s.draft); err != nil {
			return failed("%v", err)
		}
		testFiles = append(testFiles, test.file.Path)
	}
	c := newContraction(wired, s.draft)
	if err := c.contract(finished); err != nil {
		return failed("%v", err)
	}
	s.removed = finished
	s.totals.Removed, s.totals.KeptBridges = len(finished), wired.options.KeepBridges
	for _, other := range wired.sites {
		if other.bridged && !slices.Contains(finished, other) &&
			slices.ContainsFunc(other.reaches, wired.reachInScope) {
			s.totals.Bridged++
			s.notes = append(s.notes, wired.whyBridged(other)...)
		}
	}
	s.notes = slices.Concat(s.notes, c.notes, wired.leftovers(finished), endedPlainRuns(finished))
	return s.record(plan.Contract, "Remove "+words.Count(len(finished), "remote state block"),
		"Nothing reads these blocks any more. Their modules take the variables\ndirectly, and require them.",
		compare.Expect{Code: c.contractedCode(finished), Files: testFiles})
}

func (s *steps) require(wired *index, calls []RemoteCall) error {
	if wired.options.KeepBridges {
		return nil
	}
	c := newContraction(wired, s.draft)
	c.requireForCalls(calls)
	return s.record(plan.Require, "Require the variables of pinned modules",
		"The new versions have no remote state to fall back on.",
		compare.Expect{Code: c.settled})
}

func (s *steps) forwardAll(options Options, converted []string) error {
	notes, outputs := newIndex(s.draft.Graph(), options).forwardAll(s.draft, converted)
	s.notes = append(s.notes, notes...)
	return s.record(plan.Forward, "Forward the outputs of the converted modules",
		"The modules above them now export every one, for other units to depend on.",
		compare.Expect{Code: outputs})
}
