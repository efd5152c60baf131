// Package workspace opens a repository with its config, and carries a verb from its options to its commits.
//
// The command and the public packages both go through it, so they cannot disagree. It prints nothing.
//
//	hold, err := workspace.Lock(ctx, dir, write) // before anything is read
//	w, err := workspace.Open(ctx, workspace.Options{Dir: dir})
//	relocation, err := w.Relocate(ctx, options)  // plans, and writes nothing
//	done, err := relocation.Change.Deliver(ctx, write)
//
// Each verb has one file here. An option that the config's defaults block can give is a pointer, where nil leaves
// the choice to the config. So `--strict=false` overrides `defaults { strict = true }`, and no flag does not.
package workspace
