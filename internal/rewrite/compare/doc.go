// Package compare is the proof of every step that tfrewire writes. It denies by default: a step declares in an
// Expect what may differ, and any other difference, in any unit, plain root or module, is a Difference.
//
// # What is compared
//
// For each root, in this order, stopping at the first kind that differs, since the later ones would only repeat it:
//
//   - which files make up its configuration, and whether tfrewire's config excludes it;
//   - every attribute of every block in those files, also of the blocks that this package has never heard of.
//     Locals count only through what reads them;
//   - what its module receives, from inputs, var files and the environment;
//   - where its state is, how that is encrypted and reached, and that no other root has it;
//   - the units that Terragrunt must visit first;
//   - the state that each lookup reads, or the producers that feed it once it is converted;
//   - in a step that supplies variables another way, their values and its rendered providers;
//   - what its modules read from files, and what they can see of their own directory;
//   - whether Terragrunt can evaluate it.
//
// A unit that is made of a plain root is held to one run of that root: the state, the workspace, the variables, the
// lookups, and what its code sees of the copy that Terragrunt runs.
//
// A unit that is split is held to each of its halves, as if it had moved there and lost some blocks. Every resource,
// call and output must be in just one of them, and each reader must get every output from the half that has it.
//
// For each module, every block is held to its text, and no reference or argument may be left dangling. Every file
// that the step writes must be one whose meaning was compared, or one that the step names.
//
// # Why values, and not edits
//
// An edit to one unit can change another:
//
//	locals { app = read_terragrunt_config("../app/terragrunt.hcl") }
//	generate "audit" { contents = join(",", local.app.dependencies.paths) }
//
// Whoever trims app's paths has changed this unit's code without touching its file. So every root is evaluated on
// both sides, and the writer of a step is never asked what it affected.
//
// # Unknowns
//
// What only a command or a state knows is a symbol, which equals itself while its origin is the same. One that is worked
// out from a path equals itself only while the path stays, unless the path is handed on whole or read. Code that did
// not change and cannot see where it runs is not evaluated at all, so a keyword such as the one in
// `when = destroy` is never a difference.
package compare
