// Package convert decides which lookups can become dependencies, and plans the edits. It does no I/O.
//
// A module that reads
//
//	subnet = data.terraform_remote_state.vpc.outputs.id
//
// ends up reading var.vpc_id, which each unit sets from a dependency block. After every commit on the way, every
// unit plans as before.
//
// # Phases
//
// [Plan] runs them, and each hands a value to the next.
//
//   - Catching up (catchup.go) mends what merges broke in converted code, as one commit.
//   - The index (index.go) lists the lookups and the code around them, with the bridges of earlier runs.
//   - The [Verdicts] (verdicts.go) say which lookups are kept, and why. Judging also gives each site its form.
//   - The layout (layout.go) names the variables from each unit down to each block. It works on a copy of the
//     verdicts, in which it keeps what no variable can carry.
//   - The selection (selection.go) is the part of the layout that is in scope.
//   - The steps (steps.go) write it: bridge, thread, wire, and then, from a new index, contract.
//
// A new reason to keep a lookup goes in index.reasonToKeep, or in index.siteProblem if it holds for every unit of a
// block. One that depends on the new variables goes in layout_check.go. A reason to leave a bridge in place goes in
// index.canContract.
//
// # Words
//
//   - A site is a block, with all the modules that share its text. A member is that block in one of them.
//   - A reach is a block as one unit reaches it, by one path of calls. Its instances are lookups.
//   - A slot is a variable that stands in for a site's block, with the local that reads it.
//   - A variable's targets are the slots and the called modules' variables that it gives its value to.
//   - A feed is the value that a variable needs in one instance of its module.
//
// # Hazards
//
// Units share modules, and convert at different times. So a block is first bridged: a gate leaves it no instances
// once a variable is set, and a local takes whichever side is there. It goes when no unit needs it.
//
//	data "terraform_remote_state" "vpc" {
//	  count = var.vpc_id == null ? 1 : 0
//	  ...
//	}
//
//	locals {
//	  vpc_id = concat(data.terraform_remote_state.vpc[*].outputs.id, [var.vpc_id])[0]
//	}
//
// The order of environments must not show in the result. Verdicts, types and names are therefore decided over every
// unit, and the scope only selects which are written now. What is written is read back, and never decided again.
//
// An input travels as JSON, so a set arrives as a tuple unless its variable has a type. Here that would be an error,
// and in a dynamic block it would change the keys:
//
//	for_each = data.terraform_remote_state.iam.outputs.teams
//
// Package usage finds such uses, and a lookup that has one is kept until the type is known.
//
// An output may be absent, and code may count on that:
//
//	zone = try(data.terraform_remote_state.dns.outputs.zone, "none")
//
// A variable for zone alone would turn absent into null. Such a block gets one variable for all its outputs.
//
// The instances of a call may read different states. Its caller's variable then holds a value for each:
//
//	vpc_id = try(var.vpc_id[each.key], null)
//
// A new name may be set already, by an input that no module used or by a var file, and a new input reaches the units
// that read this one's config. Names avoid all of those, and readers.go tries an input out before it allows one.
//
// What cannot be seen, such as the text of a var file or of code that a hook copies, is a doubt. doubts.go says what
// each can block. A lookup that is turned off today must work once it is turned on, which switches.go sees to.
//
// A module at a ref cannot be edited. The caller makes a new version of it, given in [Refs], and package repoint
// moves the converted units to that.
//
// A branch from before a conversion may be merged after it. What that breaks is a [Lag], and catchup.go lists the
// mends. One that needs a block which is gone takes it from [Options.History], or else goes by the wiring.
//
// Tests and examples run a module with no unit to set its variables. supply.go spells their values: from a test's
// overrides (tests_*.go), or from a lookup that the example takes over (examples.go). A test that cannot do without a
// block keeps it. Package prune removes what only the blocks used.
//
// What none of this foresees is caught by the proof of each step. The lookups to blame are then kept, and the rest
// planned again.
package convert
