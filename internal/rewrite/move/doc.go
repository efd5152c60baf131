// Package move plans any mapping of directories, so that every unit plans as before:
//
//	result, err := move.Plan(g, move.Request{
//		Paths:   map[string]string{"stage/app": "stage/web", "modules/app": "modules/services/web"},
//		Wording: move.Wording{Command: "mv", Title: "Rename app to web"},
//	})
//
// A verb decides what goes where. This package does the rest, in phases that each hand a value to the next: it
// resolves the mapping, takes an inventory of the files, edits a draft, proves the draft, and makes steps of it.
// It reads the tree and nothing else. What follows are the ways in which a plain `git mv` goes wrong.
//
// # Paths
//
// A relative path breaks when only one of its ends moves:
//
//	dependency "vpc" { config_path = "../vpc" }
//	module "tags" { source = "../../modules/tags" }
//
// Each is respelled to lead to the same file, in units that stay as in those that move. Package repair does this
// for expressions. Module calls, symbolic links, the config, the types file and atlantis.yaml are done here.
//
// Terragrunt copies only what stands before the double slash of a source. Where the module leaves that directory,
// or something that it calls or reads does, the double slash moves so that all of it is copied still.
// The hidden files of include_in_copy follow too.
//
// # State keys
//
// A key is often made of the unit's path, so a moved unit would find no state, and plan to create everything:
//
//	key = "${path_relative_to_include()}/terraform.tfstate"
//
// A pin holds the old key until `state move` has copied the state. A local state is neither moved nor copied,
// since other checkouts have their own. A unit whose state lies in .terragrunt-cache is refused.
//
// # Values made of the directory
//
// A name that follows the directory would replace resources:
//
//	inputs = { env = basename(dirname(get_terragrunt_dir())) }
//
// The expression is rewritten to give its old value for good. Where no rewrite holds, the unit states the input
// itself, unless the value could be a secret or differ between checkouts. Then the move is refused.
//
// # Files outside git
//
// A commit cannot move the secrets.tfvars in somebody else's checkout. Such a file is copied and never removed,
// the result lists those that units read, and a pattern of .gitignore that names it gets a twin for the new path.
//
// # History
//
// Git finds renames by content, and ten units that hold the same three lines look alike. A comment goes into
// such files in a commit before the move, and out of them in a commit after.
//
// # Units that come late
//
// A branch from before a move may add a unit at an old path. Package mend repairs its paths first. A shared file that
// was repaired for the earlier units is right for the late one only at its new path, so it gets a pin and no repair.
//
// # The proof
//
// No repair is trusted. The edited tree is loaded afresh and compared, once with its pins and once without, so
// that `state move` will find nothing in its way. Scripts, CI files and prose cannot be evaluated: the lines in
// them that name an old path are listed, and left to package references or to a person.
package move
