package verify

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/live/scratch"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// incidentalEnv differs between two shells that would plan alike.
var incidentalEnv = []string{"_", "PWD", "OLDPWD", "SHLVL", "TERM", "COLUMNS", "LINES", "NO_COLOR"}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// key covers all that the two plans of a pair read, as far as that can be known. It is empty when a state cannot be.
func (v *verifier) key(ctx context.Context, workdir *scratch.Workdir, p *pair) (string, error) {
	// Terragrunt cannot fetch the state of a plain root, and the key covers no more than two units.
	if v.cache == nil || p.run != nil || p.division != nil {
		return "", nil
	}
	states, err := v.stateStamps(ctx, workdir, p)
	if err != nil || slices.Contains(states, "") {
		return "", err
	}
	in := v.inputsOf(p)
	parts := append([]string{v.stamps.Get("run", v.runStamp), p.base.Dir, p.head.Dir}, states...)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(in.paths)), v.reaching(in)) {
		parts = append(parts, name, v.sideStamp(v.base, name), v.sideStamp(v.head, name))
	}
	for _, state := range p.cachedStates {
		parts = append(parts, v.fileStamp(state))
	}
	if in.doubt != noDoubt {
		parts = append(parts, v.stamps.Get("ignored", v.ignoredStamp))
	}
	return digest(parts...), nil
}

// runStamp covers what all units share: the base, the flags, the environment and the programs.
func (v *verifier) runStamp() string {
	parts := slices.Concat([]string{v.commit.Commit, v.space.Clones}, v.SourceMap, v.Graph.Options.VarFlags)
	parts = append(parts, fmt.Sprint("refresh ", v.Refresh))
	for _, name := range v.uncommitted {
		parts = append(parts, name, v.sideStamp(v.base, name))
	}
	env := graph.Environ(v.Env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if !slices.Contains(incidentalEnv, name) {
			parts = append(parts, name, env[name])
		}
	}
	self, _ := os.Executable()
	terraform, _ := v.space.Tools.TerraformPath("")
	for _, program := range []string{self, terraform, v.space.Tools.TerragruntPath()} {
		if info, err := os.Stat(program); err == nil {
			parts = append(parts, fmt.Sprint(program, info.Size(), info.ModTime().UnixNano()))
		}
	}
	return digest(parts...)
}

// sideStamp covers the content of a file, or of all below a directory, as one side has it. So a change
// has one key, whether it is still a plan or a commit.
func (v *verifier) sideStamp(on *side, top string) string {
	return v.stamps.Get(on.name+" "+top, func() string {
		files, stamps := v.Checkout.Tree, map[string]string{}
		walkFiles(files.Abs(top), func(abs string, _ fs.DirEntry) { stamps[files.Join(".", abs)] = v.fileStamp(abs) })
		for name, from := range on.version.Files {
			switch {
			case !tree.Within(top, name):
			case from == "":
				delete(stamps, name)
			default:
				stamps[name] = v.fileStamp(from)
			}
		}
		// A map prints in the order of its keys.
		return digest(fmt.Sprintf("%q", stamps))
	})
}

// fileStamp reads each file once, though both sides have it.
func (v *verifier) fileStamp(abs string) string {
	return v.contents.Get(abs, func() string { return readStamp(abs) })
}

// ignoredStamp covers the files that no commit does, for a unit that may read any of them.
func (v *verifier) ignoredStamp() string {
	var parts []string
	files := v.Checkout.Tree
	walkFiles(v.Checkout.Root, func(name string, entry fs.DirEntry) {
		info, err := entry.Info()
		if err == nil && files.Ignored(files.Join(".", name)) && !backend.IsLocalState(name) {
			parts = append(parts, fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()))
		}
	})
	return digest(parts...)
}

func walkFiles(top string, each func(string, fs.DirEntry)) {
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			each(name, entry)
		case scratch.Omits(entry.Name()):
			selected := filepath.Join(name, "environment")
			if entry.Name() == tree.TerraformCache && readStamp(selected) != missing {
				each(selected, entry)
			}
			return filepath.SkipDir
		}
		return nil
	})
}

const missing = "missing"

func readStamp(name string) string {
	link, _ := os.Readlink(name)
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return missing + link
	}
	file, err := os.Open(name)
	if err != nil {
		return missing + link
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%x %v %s %v", sum.Sum(nil), info.Mode()&0o100, link, err)
}
