// Package release converts a repository whose modules live in other repositories, and plans their new versions.
//
// It runs convert twice. The first pass converts the mounted modules, and each one's share of the steps becomes
// commits on top of its ref. The second pass wires the units, and points them at those commits:
//
//	source = "git::https://example.com/modules.git//app?ref=v1.0.0"   # becomes ?ref=v2.0.0
//
// A new version is made once for every unit on the old ref, so that a later environment only has to move to it. That
// later run finds the version by its tag or its hash, and reads from its commits where the bridges were.
package release
