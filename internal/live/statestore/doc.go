// Package statestore reads and writes the state of a unit, in any version of the repository.
//
//	space, err := statestore.NewSpace(ctx, options)
//	next, err := space.Version(changes)
//	err = space.Each(ctx, len(units), func(ctx context.Context, worker *statestore.Worker, i int) error {
//		store, err := worker.Open(ctx, statestore.Target{Version: next, Unit: units[i]})
//		...
//		return store.Push(ctx, "default", state)
//	})
//
// Every read and write is a run of the unit's own Terragrunt, in a private copy of the checkout. So the engine,
// the roles, the encryption and the computed settings are Terragrunt's, and none is rebuilt here. Where the state
// is, is read from what init saved.
//
// A local state is the one thing that a copy of the checkout would part from the original. It is copied in before
// each run, and what a write made of it replaces the original in one step. One that git tracks is not written: the
// store hands it to the caller, for the commit.
//
// A remote state stays in memory and in pipes, and no error quotes any state. The copies lie in the git directory.
// Those that a killed run left there are removed by the next.
//
// The package decides nothing: whether a key may be written is for the caller to say.
package statestore
