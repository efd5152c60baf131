// Package deliver carries out a plan: as a diff, as commits, or as edits in place. It also makes the commits of a
// module's new version, in the clone of another repository.
//
// These always hold:
//
//   - A dry run writes nothing, and takes no lock.
//   - A dry run and a real run share everything up to the first write, and so refuse alike.
//   - A journal is saved before the first write that a person could see. A failure undoes what the
//     journal lists, and so does the next Lock after a crash.
//   - An untracked or ignored file is never overwritten, deleted or committed.
//
// go-git builds the objects, in memory. Whatever depends on a repository's configuration or layout
// (attributes, identity, refs, the work tree) is asked of the git program, since go-git's Worktree
// deletes ignored files and misjudges cleanliness.
package deliver
