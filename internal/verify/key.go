package verify

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/scratch"
	"github.com/tfrewire/tfrewire/internal/tool"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// incidentalEnv differs between two shells that would plan alike.
var incidentalEnv = []string{"_", "PWD", "OLDPWD", "SHLVL", "TERM", "COLUMNS", "LINES", "NO_COLOR"}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(sum[:])
}

// key covers all that the two plans of a pair read, as far as that can be known. It is empty when a state cannot be.
func (v *verifier) key(ctx context.Context, desk *scratch.Desk, p *pair) (string, error) {
	if v.cache == nil {
		return "", nil
	}
	states, err := v.stateStamps(ctx, desk, p)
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
		if info, err := entry.Info(); err == nil && files.Ignored(files.Join(".", name)) && !isState(name) {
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
		case scratch.IsCache(entry.Name()):
			if selected := filepath.Join(name, "environment"); entry.Name() == ".terraform" && readStamp(selected) != missing {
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

// stateStamps covers every state that either plan reads. One that cannot be read is empty.
func (v *verifier) stateStamps(ctx context.Context, desk *scratch.Desk, p *pair) ([]string, error) {
	var stamps []string
	for i, on := range v.sides() {
		u := p.units()[i]
		if stamps = append(stamps, v.unownedStamps(u)...); slices.Contains(stamps, "") {
			break
		}
		for _, owner := range append(producersOf(on.graph, u), u) {
			stamp, err := v.stateStamp(ctx, desk, on, owner)
			if stamps = append(stamps, stamp); err != nil || stamp == "" {
				return stamps, err
			}
		}
	}
	return stamps, nil
}

// unownedStamps covers the states that u reads and that no unit of the repository owns.
func (v *verifier) unownedStamps(u *graph.Unit) []string {
	var stamps []string
	for _, dependency := range u.Dependencies {
		if !dependency.Disabled && (dependency.Dir == "" || tree.Outside(dependency.Dir)) {
			stamps = append(stamps, "")
		}
	}
	for _, reach := range u.Reaches {
		for _, lookup := range reach.Lookups {
			if lookup.Producer == nil || lookup.Producer.Role != graph.Terragrunt {
				stamps = append(stamps, v.localStamp(lookup.Location))
			}
		}
	}
	return stamps
}

func (v *verifier) localStamp(where backend.Location) string {
	if where.Backend != "local" || len(where.Unknowns()) > 0 {
		return ""
	}
	return v.sideStamp(v.head, where.Key)
}

func (v *verifier) stateStamp(ctx context.Context, desk *scratch.Desk, on *side, owner *graph.Unit) (stamp string, err error) {
	if stamp = v.localStamp(owner.Location); stamp != "" {
		return stamp, nil
	}
	name := fmt.Sprintf("state of %q at %#v", owner.Dir, owner.Location)
	return v.stamps.Get(name, func() string {
		if err = on.show(ctx, desk); err != nil {
			return ""
		}
		printed, failed := desk.Terragrunt(ctx, owner.Dir, tool.Command{Args: []string{"state", "pull"}})
		if failed != nil {
			return ""
		}
		return remoteStamp(printed)
	}), err
}

func remoteStamp(printed tool.Result) string {
	var state struct {
		Lineage            string
		Serial             int
		Outputs, Resources json.RawMessage
	}
	text, _ := printed.JSON(tool.HasFields("serial"))
	if json.Unmarshal(text, &state) != nil || state.Serial == 0 {
		return missing
	}
	return digest(state.Lineage, fmt.Sprint(state.Serial), string(state.Outputs), string(state.Resources))
}
