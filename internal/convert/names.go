package convert

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/bridge"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/syntax"
)

// reserved are the names that Terraform does not allow for a variable, or that an object cannot have as a bare key.
var reserved = []string{"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider", "for", "null"}

var nonWord = regexp.MustCompile(`[^\pL\pN]+`)

// identifier makes a name of letters, digits and single underscores, starting with a letter.
func identifier(text, fallback string) string {
	name := strings.Trim(nonWord.ReplaceAllString(text, "_"), "_")
	if name == "" {
		return fallback
	}
	if !syntax.IsIdentifier(name) {
		return identifier(fallback+"_"+nonASCII.ReplaceAllString(name, ""), fallback)
	}
	return name
}

var nonASCII = regexp.MustCompile(`[^[:ascii:]]`)

// joined is prefix_name without stutter: vpc and vpc_id give vpc_id, and core_vpc and vpc_id give core_vpc_id.
func joined(prefix, name string) string {
	head, tail := strings.Split(prefix, "_"), strings.Split(name, "_")
	if strings.Contains("_"+name+"_", "_"+prefix+"_") {
		return name
	}
	for overlap := min(len(head), len(tail)); overlap > 0; overlap-- {
		if slices.Equal(head[len(head)-overlap:], tail[:overlap]) {
			return strings.Join(slices.Concat(head, tail[overlap:]), "_")
		}
	}
	return prefix + "_" + name
}

// firstFree gives the first candidate that is not taken, or else the first with a number.
func firstFree(taken func(string) bool, candidates ...string) string {
	for _, name := range candidates {
		if !taken(name) {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := fmt.Sprintf("%s_%d", candidates[0], n); !taken(name) {
			return name
		}
	}
}

// claim takes a name of one kind, "var." or "local.", in all of the modules at once.
func (l *layout) claim(kind string, dirs []string, candidates ...string) string {
	name := firstFree(func(name string) bool {
		return kind == "var." && slices.Contains(reserved, name) || slices.ContainsFunc(dirs, func(dir string) bool { return l.taken(dir)[kind+name] })
	}, candidates...)
	for _, dir := range dirs {
		l.taken(dir)[kind+name] = true
	}
	return name
}

// taken marks every name that something declares in a module, or could feed to it.
func (l *layout) taken(dir string) map[string]bool {
	if l.names[dir] != nil {
		return l.names[dir]
	}
	taken := map[string]bool{}
	for _, m := range l.variants[dir] {
		for _, file := range m.Files {
			for _, block := range file.Blocks("variable") {
				taken["var."+syntax.Label(block)] = true
			}
			for _, block := range file.Blocks("locals") {
				for name := range block.Body.Attributes {
					taken["local."+name] = true
				}
			}
		}
	}
	for _, u := range l.runners[dir] {
		for _, name := range l.couldFeed(u) {
			taken["var."+name] = true
		}
	}
	l.names[dir] = taken
	return taken
}

// couldFeed lists what a unit sets, what the var files beside it would set if a script passed them, and
// what the units that read its config might take from its inputs.
func (l *layout) couldFeed(u *graph.Unit) []string {
	names := slices.Collect(maps.Keys(u.Vars.Set))
	for _, dir := range []string{u.Dir, u.Module.Dir} {
		for _, entry := range l.graph.Tree.List(dir) {
			if strings.HasSuffix(strings.TrimSuffix(entry.Name, ".json"), ".tfvars") {
				names = slices.AppendSeq(names, maps.Keys(l.graph.Syntax.Read(l.graph.Tree, path.Join(dir, entry.Name)).Body().Attributes))
			}
		}
	}
	for _, reader := range l.readersOf(u) {
		if !reader.Inspected() {
			continue
		}
		for name, variable := range reader.Module.Variables() {
			if !bridge.Described(variable.Decls[0].Block) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (l *layout) nameSlots(s *site) {
	first := s.members[0]
	lookup, configured := l.graph.Options.Config.NamesFor(graph.SiteOf(first.module, first.block))
	lookup = identifier(lookup, "remote")
	for _, named := range s.slots {
		if named.Output == "" {
			named.Variable = l.claim("var.", s.homes(), lookup, lookup+"_outputs")
			local := map[bridge.Level]string{bridge.Outputs: "_outputs", bridge.Instance: "_state"}[s.form.Level]
			named.Local = l.claim("local.", s.homes(), lookup+local, "remote_"+lookup+local)
			continue
		}
		output := strings.Trim(nonWord.ReplaceAllString(named.Output, "_"), "_")
		plain := identifier(joined(lookup, output), "remote")
		named.Variable = l.claim("var.", s.homes(), cmp.Or(configured[named.Output], plain), "remote_"+plain)
		named.Local = l.claim("local.", s.homes(), named.Variable, named.Variable+"_value")
	}
}

// namePorts names a module's new ports after the variables that they feed. Where one block is reached
// with different values, each name starts with that of its call.
func (l *layout) namePorts(ports []*port) {
	for _, p := range ports {
		if p.name != "" {
			continue
		}
		in := p.inlets[0]
		candidates := []string{in.child.name, joined(identifier(in.call.Name, "remote"), in.child.name), "remote_" + in.child.name}
		if slices.ContainsFunc(ports, func(other *port) bool {
			return other != p && other.origins[0] == p.origins[0] && other.inlets[0].child != nil && other.inlets[0].child.name == in.child.name
		}) {
			candidates = candidates[1:]
		}
		p.name = l.claim("var.", []string{p.dir}, candidates...)
	}
}

// describe words a port's description, after the producers that it has in all units.
func (l *layout) describe(p *port) string {
	var producers []string
	several := p.origins[0].site.form.Repeat != module.Single
	for _, instance := range l.instances[p.dir] {
		value := l.feed(p, instance)
		if value.state != fed || instance.Run.Abstract {
			continue
		}
		several = several || value.value.repeat != module.Single
		for _, leaf := range value.value.leaves() {
			if leaf.lookup != nil && leaf.lookup.Producer != nil {
				producers = union(producers, []string{path.Base(leaf.lookup.Producer.Dir)})
			}
		}
	}
	name := p.origins[0].site.name
	if len(producers) == 1 && !several {
		name = producers[0]
	}
	return bridge.Describe(p.origins[0].Output, strings.Join(strings.Fields(name), " "), several)
}
