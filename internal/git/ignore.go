package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/inplace"
)

// ignoredAmong gives both paths of each copy whose original git ignores.
func (d *delivery) ignoredAmong(copies []inplace.Copy) (names []string) {
	for _, c := range copies {
		if d.Tree.Ignored(c.From) {
			names = append(names, c.From, c.To)
		}
	}
	return names
}

// ignoredNow gives those of the names that git ignores as the work tree stands, or none if it cannot say.
func (p place) ignoredNow(ctx context.Context, names []string) []string {
	if p.gitDir == "" || len(names) == 0 {
		return nil
	}
	// Behind "./", a name that starts with a colon is not pathspec magic. Without --no-index, git
	// would search the whole index once per name.
	out, _ := p.repo().feed(ctx, []byte("./"+strings.Join(names, "\x00./")+"\x00"), "check-ignore", "--no-index", "-z", "--stdin")
	ignored := records(string(out))
	for i, name := range ignored {
		ignored[i] = strings.TrimPrefix(name, "./")
	}
	return ignored
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// keepIgnored stops a move from offering a secret to the next `git add`: a pattern may name the old
// path only, or sit in a .gitignore that has moved away from the original.
func (p place) keepIgnored(ctx context.Context, names []string) diag.List {
	ignored := p.ignoredNow(ctx, names)
	slices.Sort(ignored)
	exposed := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(ignored, name)
		return found
	})
	if len(exposed) == 0 {
		return nil
	}
	done := "They were added to .git/info/exclude, which protects this clone only."
	if err := p.exclude(exposed); err != nil {
		done = "Take care not to commit them: " + err.Error() + "."
	}
	return diag.List{diag.Warnf("no-longer-ignored", "No .gitignore covers these files after the move",
		"%s\n%s Add them to a .gitignore.", listed(exposed), done)}
}

func (p place) exclude(names []string) error {
	text := "\n# Added by tfrewire: ignored files whose directory moved.\n"
	for _, name := range names {
		text += "/" + patternEscaper.Replace(name) + "\n"
	}
	dir := filepath.Join(p.commonDir, "info")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, "exclude"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// WouldIgnore gives those of the paths that git ignores, whether or not they exist.
func (c *Checkout) WouldIgnore(ctx context.Context, names []string) []string {
	return c.place.ignoredNow(ctx, names)
}
