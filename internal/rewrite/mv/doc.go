// Package mv plans the move of one directory: a unit, a directory of units, an environment or a module.
//
//	stage/db     ->  stage/data/postgres
//	modules/app  ->  modules/services/app
//
// It only reads FROM and TO, as git does. Package move repairs the paths, pins the state keys and proves the result.
//
// # What is there
//
// A move leaves things at the old path: ignored files, caches and local states. They do not make it a directory
// that can be moved again, or moved into. So a second run finds nothing at FROM, and a move back finds TO free.
//
// # A second run
//
// A FROM that is gone may have moved already, or be a slip of the hand. The first is nothing to do, and the second
// an error. The record of moves tells them apart for units, and the caller may know more from git.
//
// # region.hcl
//
// The one in a renamed directory follows the name, unless a unit reads it:
//
//	locals { region = "us-east-2" }
package mv
