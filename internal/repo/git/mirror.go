package git

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Mirror is what a stand-in for a repository needs: it borrows the objects, and has refs of its own.
type Mirror struct {
	files map[string]string
}

// Mirror describes the checkout's repository, so that git answers alike in a copy of the work tree.
func (c *Checkout) Mirror(ctx context.Context) (Mirror, error) {
	return mirror(ctx, c.Repo(), c.CommonDir, false)
}

// Mirror describes the clone as its origin will be after a push: it has the branches of both.
func (c *Clone) Mirror(ctx context.Context) (Mirror, error) {
	return mirror(ctx, c.Repo(), c.CommonDir, true)
}

func mirror(ctx context.Context, repo Repository, commonDir string, asOrigin bool) (Mirror, error) {
	refs, err := repo.packedRefs(ctx, asOrigin)
	if err != nil {
		return Mirror{}, err
	}
	config, err := repo.settings(ctx)
	if err != nil {
		return Mirror{}, err
	}
	shallow, _ := os.ReadFile(filepath.Join(commonDir, "shallow"))
	m := Mirror{files: map[string]string{
		"packed-refs": refs, "HEAD": repo.headFile(ctx, asOrigin), "config": mirrorConfig(config), "refs/.keep": "",
		"objects/info/alternates": filepath.ToSlash(filepath.Join(commonDir, "objects")) + "\n",
	}}
	if len(shallow) > 0 {
		m.files["shallow"] = string(shallow)
	}
	return m, nil
}

func (r Repository) packedRefs(ctx context.Context, asOrigin bool) (string, error) {
	out, err := r.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = hash
		// Local branches sort first, and so win.
		if branch, ok := strings.CutPrefix(name, "refs/remotes/origin/"); ok && asOrigin && branch != "HEAD" &&
			refs[Heads+branch] == "" {
			refs[Heads+branch] = hash
		}
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		fmt.Fprintf(&text, "%s %s\n", refs[name], name)
	}
	return text.String(), err
}

func (r Repository) headFile(ctx context.Context, asOrigin bool) string {
	if target, err := r.Run(ctx, "symbolic-ref", "-q", "refs/remotes/origin/HEAD"); err == nil && asOrigin {
		return "ref: " + Heads + strings.TrimPrefix(target, "refs/remotes/origin/") + "\n"
	}
	if target, err := r.Run(ctx, "symbolic-ref", "-q", "HEAD"); err == nil {
		return "ref: " + target + "\n"
	}
	hash, _ := r.Run(ctx, "rev-parse", "HEAD")
	return hash + "\n"
}

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// mirrorConfig keeps the remotes' addresses, which configurations put in tags.
func mirrorConfig(config Settings) string {
	var text strings.Builder
	if config["extensions.objectformat"] == "sha256" {
		text.WriteString("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n")
	}
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if rest, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(rest, ".url") {
			fmt.Fprintf(&text, "[remote \"%s\"]\nurl = \"%s\"\n",
				configEscaper.Replace(strings.TrimSuffix(rest, ".url")), configEscaper.Replace(config[key]))
		}
	}
	return text.String()
}

// Refs lists every ref with its object. It changes when a pinned ref could mean something else.
func (m Mirror) Refs() string { return m.files["HEAD"] + m.files["packed-refs"] }

// Write makes the stand-in's git directory. The zero Mirror writes nothing.
func (m Mirror) Write(gitDir string) error {
	for name, text := range m.files {
		file := filepath.Join(gitDir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}
