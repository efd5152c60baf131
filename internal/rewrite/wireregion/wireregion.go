package wireregion

import (
	"fmt"
	"path"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// Options say which units to wire.
type Options struct {
	// Env is the directory of the environment. Its units that are in no region stay as they are.
	Env string
	// GlobalDir names the directory of the units that belong to no region, where that is not a usual name.
	GlobalDir string
}

// Result is what a person should know of the step.
type Result struct {
	// Files are those that the step wrote. There are none where the directory decided already.
	Files []string `json:"files"`
	// Wired are the units whose copy in another region's directory was shown to get that region.
	Wired []string `json:"wired"`
	// Unwired are the units whose region, or a part of it, still does not follow their directory.
	Unwired []string `json:"unwired"`
	// Diagnostics say where and why. They hold no error.
	Diagnostics diag.List `json:"-"`
}

// Step adds the step to a draft that has no edits under way. Afterwards each region's directory in the environment
// has a region.hcl. An error is a refusal.
func Step(d *draft.Draft, options Options) (Result, error) {
	s := newSurvey(d.Graph(), options)
	needs := s.needs()
	trial, err := s.settle(needs)
	if err != nil {
		return Result{}, err
	}
	if err := d.Record(trial, message(options.Env)); err != nil {
		return Result{}, err
	}

	after := s.before
	if len(trial.Changes) > 0 {
		after = s.probe(trial.After.Tree)
	}
	result := s.report(needs, trial.After, after)
	for _, change := range trial.Changes {
		result.Files = append(result.Files, change.Path)
	}
	return result, nil
}

func message(env string) draft.Message {
	return draft.Message{
		Kind:  plan.Region,
		Title: fmt.Sprintf("Let the directory decide the region in %s", path.Base(env)),
		Body: "Providers, and the inputs that carry the region, now follow region.hcl.\n" +
			"Every unit renders the provider that it did, and no state moves.",
	}
}
