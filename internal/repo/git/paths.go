package git

import (
	"context"
	"io/fs"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// CheckPath refuses a path that leaves the work tree or enters git's own directory.
func CheckPath(name string) error {
	valid := fs.ValidPath(strings.ToValidUTF8(name, "_")) && name != "." && !strings.Contains(name, "\x00")
	for part := range strings.SplitSeq(strings.ReplaceAll(name, `\`, "/"), "/") {
		valid = valid && part != ".." && !strings.EqualFold(strings.TrimRight(part, ". "), ".git") &&
			!strings.EqualFold(part, "git~1")
	}
	if valid {
		return nil
	}
	return diag.Errorf("outside-repository", "The path is outside the repository",
		"tfrewire writes only below the repository's root, and never in .git. "+
			"Run it in the repository that owns the file.").In(name, 0)
}

// WouldIgnore gives those of the names that git ignores as the work tree stands, or none if it cannot say.
func (p Place) WouldIgnore(ctx context.Context, names []string) []string {
	if p.GitDir == "" || len(names) == 0 {
		return nil
	}
	// Behind "./", a name that starts with a colon is not pathspec magic. Without --no-index, git
	// would search the whole index once per name.
	out, _ := p.Repo().Feed(ctx, []byte("./"+strings.Join(names, "\x00./")+"\x00"), "check-ignore", "--no-index", "-z",
		"--stdin")
	ignored := Records(string(out))
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored
}
