package repath

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/unit"
)

// repairer holds the files that the units see.
type repairer struct {
	graph *graph.Graph
	move  *Move
	// origins is the inverse of the move's Paths.
	origins map[string]string
	files   map[string]*file
	views   map[*unit.Config]*view
	// callsMoved marks the modules that move, or call one that does.
	callsMoved map[string]bool
}

// Repair edits, under their old paths, the files that the roots see. The messages name the paths that it could not repair.
func Repair(g *graph.Graph, move *Move, session *edit.Session) diag.List {
	r := &repairer{graph: g, move: move, origins: map[string]string{}, files: map[string]*file{}, views: map[*unit.Config]*view{},
		callsMoved: move.affectedModules(g)}
	for from, to := range move.Paths {
		r.origins[to] = from
	}
	for _, u := range g.Roots {
		r.addUnit(u)
		r.addModules(u)
	}
	names := slices.Sorted(maps.Keys(r.files))
	for _, name := range names {
		r.files[name].passRolesOn()
	}
	var problems diag.List
	for _, name := range names {
		f := r.files[name]
		f.write(session, f.repair())
		for _, where := range f.dangling {
			problems = append(problems, diag.Errorf("path-not-repaired", "Cannot repair a path",
				"After the move, %s would lead somewhere else. Make it start from get_repo_root() or get_parent_terragrunt_dir(), and run relocate again.", f.Text(where)).At(where))
		}
	}
	return problems
}

// open gives the file under repair at a path, whose links it follows.
func (r *repairer) open(name string) *file {
	if resolved, err := r.graph.Tree.Resolve(name); err == nil {
		name = resolved
	}
	if r.files[name] == nil {
		parsed := r.graph.Syntax.Read(r.graph.Tree, name)
		r.files[name] = &file{File: parsed, move: r.move, localRoles: map[string]role{}, locals: map[*hclsyntax.Attribute]patches{},
			frozen: !r.graph.Tree.Writable(name) || r.graph.Options.Config.Excludes(name) || parsed.Err != nil}
	}
	return r.files[name]
}

func (r *repairer) addUnit(u *graph.Unit) {
	old := r.graph.UnitLoader(u.Dir)
	moved := old.Over(r.move.After)
	var views []*view
	fed := sync.OnceValue(func() map[string]bool { return fedLocals(views) })
	for _, config := range u.Configs() {
		f := r.open(config.File.Path)
		v := &view{repairer: r, unit: u, file: f, config: config, dir: config.Dir, fileDir: path.Dir(config.File.Path), fed: fed,
			names: config, old: config.Moved(old, func(name string) string { return name }), moved: config.Moved(moved, r.move.Path)}
		v.lazy.Depth = &v.depth
		v.local = func(name string) (*file, *hclsyntax.Attribute) { return f, f.Local(name) }
		r.views[config], views, f.viewers = v, append(views, v), append(f.viewers, viewer{view: v})
	}
}

func (f *file) roleOf(s site) role {
	if f.viewers[0].config == nil {
		return moduleRole(s)
	}
	r := attributeRole(s.block, s.attr.Name)
	r.workingDir = WorkingDir(s.body, s.attr)
	if _, renders := s.attr.Expr.(*hclsyntax.FunctionCallExpr); renders && r == dataRole {
		r.backend = slices.ContainsFunc(f.viewers, func(v viewer) bool { return v.generatesBackend(s.attr.Expr) })
	}
	return r
}

// repair gives the patches of each attribute.
func (f *file) repair() map[*hclsyntax.Attribute]patches {
	all := map[*hclsyntax.Attribute]patches{}
	for _, s := range sites(f.Body(), "") {
		switch {
		case f.Err != nil:
		case s.block == "locals":
			all[s.attr] = f.repairLocal(s.attr)
		case f.JSON:
			all[s.attr] = f.fixJSON(s.attr.Expr, f.roleOf(s))
		default:
			all[s.attr] = f.fix(s.attr.Expr, f.roleOf(s), f.viewers)
		}
	}
	return all
}

func (f *file) write(session *edit.Session, repairs map[*hclsyntax.Attribute]patches) {
	tables, renamer := f.tablesInUse(repairs)
	for attr, changes := range repairs {
		noted := map[int]bool{}
		for _, change := range changes {
			written := f.inlined(change)
			session.File(f.Path).Replace(hcl.Range{Start: hcl.Pos{Byte: written.Start}, End: hcl.Pos{Byte: written.End}}, renamer.Replace(written.Text))
			if at, ok := f.notePlace(attr, change); ok && !noted[at] {
				noted[at] = true
				session.File(f.Path).AddAbove(at, change.note)
			}
		}
	}
	if len(tables) > 0 {
		pins.Add(session.File(f.Path), tables)
	}
}

// notePlace finds the innermost attribute or entry around a patch that starts a line, and has no such note yet.
func (f *file) notePlace(attr *hclsyntax.Attribute, change patch) (int, bool) {
	starts := []int{attr.SrcRange.Start.Byte}
	for expr := attr.Expr; expr != nil && !f.isTemplate(expr); {
		inner := operands(expr)
		if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				if inner = append(inner, item.ValueExpr); within(item.ValueExpr.Range(), change) {
					starts = append(starts, item.KeyExpr.Range().Start.Byte)
				}
			}
		}
		expr = nil
		if i := slices.IndexFunc(inner, func(e hclsyntax.Expression) bool { return within(e.Range(), change) }); i >= 0 {
			expr = inner[i]
		}
	}
	for _, at := range slices.Backward(starts) {
		if above := bytes.TrimRight(f.Src[:at], " \t"); change.note != "" && (len(above) == 0 || above[len(above)-1] == '\n') {
			return at, !bytes.HasSuffix(bytes.TrimSpace(above), []byte(change.note))
		}
	}
	return 0, false
}
