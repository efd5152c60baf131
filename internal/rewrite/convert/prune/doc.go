// Package prune removes what only removed lookups used.
//
// A lookup's key is commonly made of variables, which every module above it passes down and every unit sets:
//
//	config = { key = "${var.env}/vpc.tfstate" }
//
// The search (search.go) starts from what the blocks referred to. A variable, a local or a data source that nothing
// else reads is dead. So is each argument that passes a dead variable, and the search goes on from what those referred
// to. Anything that was unused for another reason is never reached.
//
// # Hazards
//
// A variable is part of its module's interface, and Terraform rejects an argument or a -var for one that is not
// declared. So it stays unless every one of those can be seen and removed (obstacles.go).
//
// An input or a line of a var file is shared by all the units that include its file. Terraform ignores one that it
// has no variable for, so it goes only with the last of its readers (settings.go).
//
// The step is proved like any other. Where that fails, the unit or the module to blame is left alone.
package prune
