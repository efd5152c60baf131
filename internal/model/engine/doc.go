// Package engine says which program runs a plain root, Terraform or OpenTofu, and which versions it is held to.
//
// It reads only what the repository says: a lock file, the files of version managers, and the code. Where those say
// nothing, neither does this package.
package engine
