package adopt

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/roots"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/model/workcopy"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// refuseRoot gives the reason why no run of a root can become a unit, or nil.
func refuseRoot(g *graph.Graph, root roots.Root) *Left {
	code := codeOf(g, root.Dir)
	if where, old := legacySign(g, code); old {
		return leave(LegacySyntax, where, "This is written for Terraform 0.11, and Terragrunt needs 0.12 or later. "+
			"Upgrade it with terraform 0.12upgrade, and run again.")
	}
	for _, m := range code {
		if m.Broken != nil {
			where := hcl.Range{Filename: m.Broken.File, Start: hcl.Pos{Line: m.Broken.Line}}
			return leave(ParseError, where, "%s", graph.Unparsable(m.Broken).Detail)
		}
	}
	decl, declared := code[0].Backend()
	remote := declared && (decl.Block.Type == "cloud" || slices.Equal(decl.Block.Labels, []string{"remote"}))
	if remote && !described(g, root.Dir) {
		left := leave(RemoteRuns, decl.Block.DefRange(),
			"Its plans may run in HCP Terraform, which does not run Terragrunt, and so would lack a unit's inputs. "+
				"If its workspace's execution mode is local, say so with an adopt block. Otherwise exclude it.")
		left.Config = "adopt " + spell.Quote(root.Dir) + " {}"
		return left
	}
	if why := root.Unexplained; why != nil {
		left := leave(Unexplained, why.Range, "%s %s", why.Cause, why.Remedy)
		left.Config = why.Config
		return left
	}
	return nil
}

// codeOf lists the module in dir, and then all that it calls.
func codeOf(g *graph.Graph, dir string) []*module.Module {
	code := []*module.Module{g.Modules[dir]}
	for i := 0; i < len(code); i++ {
		for _, call := range code[i].Calls {
			if called := g.Modules[call.Dir]; called != nil && !slices.Contains(code, called) {
				code = append(code, called)
			}
		}
	}
	return code
}

// refuseRun gives the reason why a run cannot become a unit, whatever that copies, or nil.
func refuseRun(g *graph.Graph, u newUnit) *Left {
	for _, name := range append([]string{"terragrunt.stack.hcl"}, unit.FileNames...) {
		if file := path.Join(u.run.Dir, name); g.Tree.Lstat(file) != tree.Missing {
			return leave(CannotWrite, hcl.Range{Filename: file},
				"%s is there already, and is no unit of this root. Give that file another name, such as root.hcl, "+
					"or give the unit another directory with into, in an adopt block.", file)
		}
	}
	if !emit.MayEdit(g, u.path()) {
		return leave(CannotWrite, hcl.Range{Filename: u.plain.Module.Files[0].Path},
			"%s cannot be committed: its directory is untracked, excluded, a link or in another repository. "+
				"Commit the root here, or adopt it in its own repository.", u.path())
	}
	if broken := u.plain.Broken; broken != nil {
		where := hcl.Range{Filename: broken.File, Start: hcl.Pos{Line: broken.Line}}
		// terraform.tfvars -> ../../terraform.tfvars, which each user is to copy from an example
		if target := g.Tree.Readlink(broken.File); target != "" && g.Tree.Stat(broken.File) == tree.Missing {
			return leave(Reason(workcopy.BrokenLink), where,
				"This is a link to %s, which is missing, and Terragrunt fails on it. Create that file, and run again.",
				target)
		}
		return leave(ParseError, where, "%s", graph.Unparsable(broken).Detail)
	}
	return leftoverState(g.Tree, u)
}

// leftoverState finds a state that a root had before its backend. The root's .terraform remembers that the move was
// made, and a fresh copy does not.
func leftoverState(files *tree.Tree, u newUnit) *Left {
	name := path.Join(u.run.Root, backend.LocalFile)
	location := u.plain.Location
	for _, workspace := range files.List(path.Join(u.run.Root, backend.LocalWorkspaces)) {
		stored := path.Join(u.run.Root, backend.LocalWorkspaces, workspace.Name, backend.LocalFile)
		if location.Backend != "local" && holdsState(files, stored) {
			name = stored
		}
	}
	isOwn := location.Backend == "local" && (location.Key == name || u.run.Workspace != "")
	if isOwn || !holdsState(files, name) {
		return nil
	}
	return leave(LeftoverState, hcl.Range{Filename: name},
		"Its state is %s, but this file holds one too. Terragrunt would copy it, and init would ask to migrate it "+
			"over the real one. Make sure that it is stale, and move it out of the root.", location)
}

// holdsState is false for the empty file that a migration leaves. One that cannot be read may hold anything.
func holdsState(files *tree.Tree, name string) bool {
	if files.Stat(name) != tree.File {
		return false
	}
	data, err := files.Read(name)
	if err == nil && len(bytes.TrimSpace(data)) == 0 {
		return false
	}
	var state struct {
		Version   int
		Resources []json.RawMessage
		Outputs   map[string]json.RawMessage
	}
	const current = 4
	return err != nil || json.Unmarshal(data, &state) != nil || state.Version != current ||
		len(state.Resources)+len(state.Outputs) > 0
}
