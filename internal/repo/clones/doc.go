// Package clones evaluates a repository together with the modules that it takes from other repositories.
//
// A module is read from a local clone at the ref that a source names, never from the clone's work tree:
//
//	source = "git::https://example.com/modules.git//app?ref=v1.0.0"
//
// is mounted at @pinned/modules@v1.0.0/app, a directory that exists only in the graph's tree. A mounted module may
// name further versions, so evaluation repeats until none is new.
//
// Every graph that is made from a checkout is made here, with or without clones: by Map.Load, by Map.Reload for other
// files, and by View.After for the result of a plan.
package clones
