// Package git is the two ends of the pipeline: it opens a checkout as a tree, and delivers a plan as
// a diff, as commits, or as edits in place.
//
// These always hold:
//
//   - Opening a checkout and a dry run write nothing, and take no lock.
//   - A dry run and a real run share everything up to the first write, and so refuse alike.
//   - A journal is saved before the first write that a person could see. A failure undoes what the
//     journal lists, and so does the next Lock after a crash.
//   - An untracked or ignored file is never overwritten, deleted or committed.
//   - No hook runs, and nothing goes to the network.
//
// go-git builds the objects, in memory. Whatever depends on a repository's configuration or layout
// (status, attributes, identity, refs, the work tree) is asked of the git program, since go-git's
// Worktree deletes ignored files and misjudges cleanliness.
package git
