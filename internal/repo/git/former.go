package git

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Former is a file as it was before some commit.
type Former struct {
	// Dirs are its directory then, and those that the files of that directory have been moved to since.
	Dirs []string
	Data []byte
}

// Formerly gives the files that match the globs, as they were before each commit that changed how often they hold a
// text. The newest comes first.
func (r Repository) Formerly(ctx context.Context, text string, globs ...string) ([]Former, error) {
	log := func(flags ...string) ([]string, error) {
		args := slices.Concat([]string{"--no-literal-pathspecs", "log", "--full-history", "--topo-order", "--format=",
			"--no-show-signature", "--no-textconv", "--raw", "--no-abbrev", "-z"}, flags, []string{"HEAD", "--"}, globs)
		out, err := r.Run(ctx, args...)
		return Records(out), err
	}
	changes, err := log("--no-renames", "--diff-filter=MD", "-S"+text)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	renames, err := log("--find-renames", "--diff-filter=R")
	if err != nil {
		return nil, err
	}
	movedTo := map[string][]string{}
	// A rename is its modes and hashes, the old path, and the new.
	for i := 0; i+2 < len(renames); i += 3 {
		from := path.Dir(renames[i+1])
		movedTo[from] = append(movedTo[from], path.Dir(renames[i+2]))
	}
	var files []Former
	var hashes []plumbing.Hash
	// A change is ":100644 100644 OLD NEW M", and its path.
	for i := 0; i+1 < len(changes); i += 2 {
		if fields := strings.Fields(changes[i]); len(fields) == 5 {
			hashes = append(hashes, plumbing.NewHash(fields[2]))
			files = append(files, Former{Dirs: reachable(path.Dir(changes[i+1]), movedTo)})
		}
	}
	contents, err := r.Read(ctx, hashes)
	if err != nil {
		return nil, err
	}
	for i := range files {
		files[i].Data = contents[i]
	}
	return files, nil
}

func reachable(start string, next map[string][]string) []string {
	found := []string{start}
	for i := 0; i < len(found); i++ {
		for _, dir := range next[found[i]] {
			if !slices.Contains(found, dir) {
				found = append(found, dir)
			}
		}
	}
	return found
}
