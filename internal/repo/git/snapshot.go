package git

import "context"

// Snapshot is what a series needs to know of a repository and the commit that it builds on.
type Snapshot struct {
	Repo     Repository
	Commit   string
	Settings Settings
	Files    Listing
}

// Snapshot lists the files of the commit base, and reads the settings that apply to them.
func (r Repository) Snapshot(ctx context.Context, base string) (f Snapshot, err error) {
	f = Snapshot{Repo: r, Commit: base}
	if f.Settings, err = r.settings(ctx); err == nil {
		f.Files, err = r.list(ctx, base)
	}
	return f, err
}
