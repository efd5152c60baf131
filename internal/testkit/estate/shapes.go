package estate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
)

// Chain has one unit whose lookup lies depth modules down. Each of them calls the next width times, so a
// width of 2 stacks diamonds.
func Chain(depth, width int) Files {
	b := newBuilder()
	b.module("base/core", "")
	b.module("chain/m0", "base/core")
	for n := 1; n <= depth; n++ {
		b.module(fmt.Sprint("chain/m", n), "", slices.Repeat([]string{fmt.Sprint("chain/m", n-1)}, width)...)
	}
	b.environment("stage", []string{"base/core", fmt.Sprint("chain/m", depth)})
	return b.files
}

// Calls has one unit whose module calls another count times. The called module holds the lookup.
func Calls(count int) Files { return Chain(1, count) }

// Producers has one unit with a lookup whose for_each reads count producers, all of one module.
func Producers(count int) Files {
	b := newBuilder()
	b.module("jobs/job", "")
	b.module("services/workflow", "")
	b.environment("stage", []string{"services/workflow"})
	names := make([]string, count)
	for n := range names {
		names[n] = fmt.Sprint("job", n)
		b.files["environments/stage/jobs/"+names[n]+"/terragrunt.hcl"] = fmt.Sprintf(unit, "jobs/job")
	}
	b.files["modules/services/workflow/data.tf"] = fmt.Sprintf(lookupOfEach, spell.List(names))
	return b.files
}

// PassedOn has count environments of three units. In each, app reads an output that net has read from core.
func PassedOn(count int) Files {
	b := newBuilder()
	b.module("base/core", "")
	b.module("base/net", "base/core")
	b.module("services/app", "base/net")
	const passing = "modules/base/net/outputs.tf"
	b.files[passing] = strings.Replace(b.files[passing], `tolist(["a", "b"])`,
		"data.terraform_remote_state.core.outputs.zones", 1)
	for n := range count {
		b.environment(fmt.Sprint("env", n), []string{"base/core", "base/net", "services/app"})
	}
	return b.files
}
