package graph

import (
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// StateKey gives the key of a unit's state as the code alone decides it, so that every checkout gets one text.
// What a run supplies is spelled as in ${get_env("STAGE")}. It is empty where a run decides the backend itself.
func (g *Graph) StateKey(u *Unit) string {
	if u.Stateless || u.Broken != nil {
		return ""
	}
	loader := &unit.Loader{Tree: g.Tree, Syntax: g.Syntax, AnyEnv: true}
	bare := &Unit{Unit: loader.Load(u.Own.File.Path)}
	g.start(bare, g.moduleDir(bare.Unit), nil)
	// include { path = find_in_parent_folders(get_env("ROOT", "root.hcl")) }
	lostRoot := u.RemoteState != nil && bare.RemoteState == nil
	if lostRoot || bare.Stateless || bare.Backend.Type != u.Backend.Type {
		return ""
	}
	return eval.Show(bare.Location.Key)
}
