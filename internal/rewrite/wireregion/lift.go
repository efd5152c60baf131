package wireregion

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// local is a local of one file.
type local struct {
	in   *unit.Config
	name string
}

// lift moves the edits from the uses of a local to the local itself, wherever it serves nothing else:
//
//	locals { region = "us-east-1" }
//	inputs = { aws_region = local.region }
func (s *survey) lift(sites []site) []site {
	sites = slices.Clone(sites)
	tried := map[site]bool{}
	// A local may in turn be no more than another, so each lifted site joins the queue.
	for queue := slices.Clone(sites); len(queue) > 0; queue = queue[1:] {
		l, isLocal := s.localAt(queue[0])
		if !isLocal {
			continue
		}
		lifted := s.expressionSite(l.in, l.in.File.Local(l.name).Expr, queue[0].form)
		if tried[lifted] {
			continue
		}
		tried[lifted] = true
		uses, visible := s.usesOf(l)
		isLeft := func(use hcl.Range) bool { return !slices.ContainsFunc(sites, covers(use)) }
		if !visible || slices.ContainsFunc(uses, isLeft) {
			continue
		}
		sites = slices.DeleteFunc(sites, func(st site) bool {
			return slices.ContainsFunc(uses, func(use hcl.Range) bool { return covers(use)(st) })
		})
		sites = append(sites, lifted)
		queue = append(queue, lifted)
	}
	for i, st := range sites {
		sites[i] = withinGetEnv(st)
	}
	return sites
}

// covers gives a test of whether a site replaces a range.
func covers(where hcl.Range) func(site) bool {
	return func(st site) bool {
		return st.kind == expression && st.file == where.Filename && st.start <= where.Start.Byte && where.End.Byte <= st.end
	}
}

// localAt gives the local that a site is a reference to: local.region, or include.root.locals.region.
func (s *survey) localAt(st site) (local, bool) {
	expr, _ := syntax.ParseExpression(st.file, []byte(st.old))
	ref, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
	if st.kind != expression || !isReference {
		return local{}, false
	}
	var l local
	in := s.viewers[st.file][0].config
	switch names := syntax.FirstNames(ref.Traversal); {
	case names[0] == "local" && len(ref.Traversal) == 2:
		l = local{in, names[1]}
	case names[0] == "include" && names[2] == "locals" && len(ref.Traversal) == 4:
		l = local{includedAs(in, names[1]), names[3]}
	}
	return l, l.in != nil && !l.in.File.JSON && l.in.File.Local(l.name) != nil
}

// usesOf lists the references to a local, in its file and in the units that include that. It leaves out the units
// in no region, which keep their value. It reports false where a file is read whole, so that the uses are not known.
func (s *survey) usesOf(l local) (uses []hcl.Range, visible bool) {
	add := func(file *syntax.File, ref *syntax.Ref) {
		where := ref.Expr.Range()
		where.Filename = s.resolved(file.Path)
		uses = append(uses, where)
	}
	for _, ref := range l.in.File.RefsTo("local") {
		if ref.Name(1) == l.name || ref.Name(1) == "" {
			add(l.in.File, ref)
		}
	}
	for _, v := range s.viewers[s.resolved(l.in.File.Path)] {
		if v.config.Dir != v.unit.Dir {
			return nil, false
		}
		if v.config.Via == nil || s.homeOf(v.unit) == nil && region.PlaceOf(s.graph, v.unit).Region == "" {
			continue
		}
		for _, ref := range v.config.Via.From.File.RefsTo("include") {
			if mayRead(ref, v.config.Via.Label, l.name) {
				add(v.config.Via.From.File, ref)
			}
		}
	}
	return uses, true
}

// mayRead reports whether a reference is to a local of an include, or to something that holds it.
func mayRead(ref *syntax.Ref, label, name string) bool {
	want := []string{"include", label, "locals", name}
	if label == "" {
		want = slices.Delete(want, 1, 2)
	}
	for i, step := range want {
		if ref.Name(i) != step {
			return ref.Name(i) == ""
		}
	}
	return true
}

// withinGetEnv narrows the edit of get_env("AWS_REGION", "us-east-1") to the default.
func withinGetEnv(st site) site {
	expr, _ := syntax.ParseExpression(st.file, []byte(st.old))
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if st.kind != expression || st.form.env == "" || !isCall || call.Name != "get_env" || len(call.Args) != 2 {
		return st
	}
	where := call.Args[1].Range()
	st.start, st.end = st.start+where.Start.Byte, st.start+where.End.Byte
	st.old, st.form.env = st.old[where.Start.Byte:where.End.Byte], ""
	return st
}
