// Package workcopy says what a root's code would see of the copy that Terragrunt runs in its place.
//
// Terragrunt copies the directory before the // of a unit's source into .terragrunt-cache, and runs Terraform there.
// Since 1.0 it copies the unit's own directory if there is no source. The copy is not the checkout:
//
//	source = "../../modules/app"             // fails, unless the copy starts high enough
//	try(file("../motd.txt"), "")             // falls back in silence
//	fileexists(".env")                       // is false: hidden files are left out
//	basename(path.cwd)                       // is a hash, unless the copy starts above the root
//	fileset("site", "**")                    // finds the manifest that Terragrunt puts in each directory
//	data "archive_file" { source_dir = "a" } // packs that manifest, and so has a new hash
//
// A Survey lists what one run of a root reads. It gives the smallest Copy that serves the run, and the Faults of any
// Copy. Where the code can tell its own directory, it is evaluated both in the checkout and in the copy, and all that
// reaches a plan must be equal.
//
// A provider's argument may be a path too, and no schema says so. So any text that spells a path to something is
// taken for one. That can only make a copy larger. What a command or another repository's module reads cannot be
// seen, and is a warning.
package workcopy
