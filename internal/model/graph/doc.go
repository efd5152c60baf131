// Package graph joins units, modules and states: which unit reaches which lookup, and which unit produces it.
//
// Loading never fails. Whatever cannot be read or matched is recorded with its reason, and blocks
// only what depends on it. The graph is ordered by path throughout, so results are repeatable.
package graph
