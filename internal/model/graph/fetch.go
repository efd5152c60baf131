package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// Obstacle is why a dependency block would not give the outputs in a producer's state.
type Obstacle struct {
	// Cause and Remedy are sentences.
	Cause, Remedy string
}

func (o *Obstacle) String() string { return o.Cause + " " + o.Remedy }

func obstacle(remedy, format string, args ...any) *Obstacle {
	return &Obstacle{Cause: fmt.Sprintf(format, args...), Remedy: remedy}
}

func lineOf(where hcl.Range) string { return fmt.Sprintf("%s:%d", where.Filename, where.Start.Line) }

// The remedies that several obstacles share.
const (
	unoptimise = "Set disable_dependency_optimization = true in its remote_state."
	extendArgs = `Have "init" and "output" among the commands of that extra_arguments block.`
)

// FetchObstacle says why a dependency block in reader would not read the state that producer writes, or gives nil.
// Terragrunt has two ways to fetch outputs:
//
//   - Where the producer has a remote_state block, it runs Terraform on a module made from that block alone, in a
//     temporary directory. The producer's code, generated files, extra_arguments and hooks play no part. A warm
//     cache hides some of this, so what counts is a cold one.
//   - With no such block, or with disable_dependency_optimization, it runs `terragrunt output` in the producer.
//
// Either way it evaluates the producer's config in the reader's process.
func (g *Graph) FetchObstacle(reader, producer *Unit) *Obstacle {
	found := g.obstacles.Get(producer, func() *Obstacle {
		if producer.Skip {
			return obstacle("Remove the skip, or keep the lookup.",
				"%s sets skip = true, so Terragrunt gives no outputs for it.", producer.Dir)
		}
		if producer.ReadDirectly() {
			return cmp.Or(g.workspaceMissed(producer), g.backendMissed(producer), g.encryptionMissed(producer))
		}
		return cmp.Or(g.workspaceMissed(producer), g.outputRunDiffers(producer))
	})
	if found != nil {
		return found
	}
	return g.seenDifferently(reader, producer)
}

// writeSettings are the settings of backends that reading a state can do without.
var writeSettings = []string{
	"acl", "dynamodb_table", "dynamodb_endpoint", "encrypt", "kms_key_id", "use_lockfile", "kms_encryption_key",
	"max_retries", "snapshot", "gzip", "lock", "lock_address", "lock_method", "unlock_address", "unlock_method",
	"update_method", "retry_max", "retry_wait_min", "retry_wait_max", "tablestore_endpoint", "tablestore_table",
	"state_tags", "lock_tags", "workspace_dir", "workspace_key_prefix",
}

// backendMissed finds what the producer's backend takes from elsewhere than remote_state.
func (g *Graph) backendMissed(producer *Unit) *Obstacle {
	alone := producer.Backend
	alone.Type = producer.RemoteState.Backend
	alone.Settings = eval.Merge(producer.RemoteState.Config, producer.Ambient().BackendArguments(""))
	if file, relative := alone.RelativeFile(); relative && file != "" {
		return obstacle("Start the path with get_terragrunt_dir() or get_parent_terragrunt_dir().",
			"The state of %s is at the relative path %q, which a dependency block looks for in a temporary directory.",
			producer.Dir, file)
	}
	if found := g.variableMissed(producer, g.Options.Env, unoptimise+" "+extendArgs); found != nil {
		return found
	}
	if producer.configOnly {
		return nil
	}
	location, _ := backend.Locate(g.Tree, alone)
	if location.String() != producer.Location.String() && len(location.Unknowns()) == 0 {
		return obstacle(unoptimise,
			"The state of %s is %s, but a dependency block goes by its remote_state alone, and would read %s.",
			producer.Dir, producer.Location, location)
	}
	// remote_state { config = { key = "vpc" } }, with the bucket and the region in the module's backend block
	settings, rest := eval.Fields(producer.Backend.Settings)
	given, givenRest := eval.Fields(alone.Settings)
	missed := slices.DeleteFunc(slices.Sorted(maps.Keys(settings)), func(name string) bool {
		value, ok := given[name]
		return slices.Contains(writeSettings, name) || settings[name].IsNull() ||
			ok && eval.Fingerprint(value) == eval.Fingerprint(settings[name])
	})
	if givenRest.IsNull() && !rest.IsNull() {
		missed = append(missed, "what is in "+eval.Origins(rest).String())
	}
	if alone.Type != producer.Backend.Type {
		missed = []string{"its type"}
	}
	if len(missed) == 0 {
		return nil
	}
	return obstacle(unoptimise,
		"The backend of %s takes %s from its code or from -backend-config, but a dependency block goes by its "+
			"remote_state alone.", producer.Dir, words.Some(missed, 4))
}

// outputRunDiffers finds why `terragrunt output` would fail in a producer that plans.
func (g *Graph) outputRunDiffers(producer *Unit) *Obstacle {
	if exclusion := producer.Exclusion(); exclusion.Output {
		return obstacle(`Leave "output" out of its actions, as "all_except_output" does.`,
			"The exclude block at %s can stop `terragrunt output` in %s, which a dependency block runs.",
			lineOf(exclusion.Range), producer.Dir)
	}
	if producer.Unit.Environment("output")[encryptionVariable] != producer.encryptionText() {
		return obstacle(extendArgs,
			"%s sets %s for plan and apply, but not when its outputs are read.", producer.Dir, encryptionVariable)
	}
	return g.variableMissed(producer, producer.OutputEnvironment(), extendArgs)
}

// variableMissed finds a state that is elsewhere in the environment that outputs are fetched in:
//
//	env_vars = { PG_SCHEMA_NAME = "network" }
func (g *Graph) variableMissed(producer *Unit, env map[string]string, remedy string) *Obstacle {
	if len(producer.ExtraArgs) == 0 {
		return nil
	}
	fetched := producer.Backend
	fetched.Env = env
	location, _ := backend.Locate(g.Tree, fetched)
	own := producer.Location
	if location.String() == own.String() && location.Server.Address == own.Server.Address {
		return nil
	}
	return obstacle(remedy,
		"Where the state of %s is depends on the env_vars of its extra_arguments, which Terragrunt skips when it "+
			"reads outputs.", producer.Dir)
}

// seenDifferently finds a producer whose config means something else in the reader's process:
//
//	key = "${basename(abspath("."))}/terraform.tfstate"
func (g *Graph) seenDifferently(reader, producer *Unit) *Obstacle {
	seen := &Unit{Unit: producer.SeenFrom(reader.Dir), Role: Terragrunt}
	if seen.Unit == producer.Unit {
		return nil
	}
	g.start(seen, g.moduleDir(seen.Unit), nil)
	sameCode := producer.ReadDirectly() || seen.ModuleDir() == producer.ModuleDir()
	sameState := seen.Location == producer.Location || seen.Location.Same(producer.Location)
	if seen.Broken == nil && sameCode && sameState {
		return nil
	}
	return obstacle("Start the path with get_terragrunt_dir().",
		"The abspath at %s starts from the directory that Terragrunt runs in, so a dependency block in %s would not "+
			"find the state of %s.", lineOf(producer.RelativeAbspath.Range()), reader.Dir, producer.Dir)
}

// EdgeObstacle says what else would change if reader came to depend on producer, or gives nil.
func (g *Graph) EdgeObstacle(reader, producer *Unit) *Obstacle {
	exclusion := g.exclusions.Get(reader, reader.Exclusion)
	if !exclusion.Dependencies || reader.Declares(producer.Dir) {
		return nil
	}
	return obstacle("Remove exclude_dependencies, or if that is meant, name the producer in a dependencies block.",
		"The exclude block at %s excludes the unit's dependencies, so a run of all units would start to leave out %s.",
		lineOf(exclusion.Range), producer.Dir)
}
