package convert

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/graph"
)

// reserved are the names that Terraform does not allow for a variable, or that an object cannot have as a bare key.
var reserved = []string{
	"source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "provider",
	"for", "null",
}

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

// claim takes a name of one kind, "var." or "local.", in all of the modules at once.
func (l *layout) claim(kind string, dirs []string, candidates ...string) string {
	name := spell.FreeName(func(name string) bool {
		return kind == "var." && slices.Contains(reserved, name) || slices.ContainsFunc(dirs, func(dir string) bool {
			return l.taken(dir)[kind+name]
		})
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
	for _, m := range l.index.modules.Variants(dir) {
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
	for _, u := range l.index.runners[dir] {
		for _, name := range l.couldFeed(u) {
			taken["var."+name] = true
		}
	}
	for _, name := range l.index.unseenNames(dir) {
		taken[name] = true
	}
	l.names[dir] = taken
	return taken
}

// couldFeed lists what a unit sets, what the var files beside it would set if a script passed them, and
// what the units that read its config might take from its inputs.
func (l *layout) couldFeed(u *graph.Unit) []string {
	names := slices.Collect(maps.Keys(u.Vars.Set))
	for _, dir := range []string{u.Dir, u.Module.Dir} {
		for _, entry := range l.index.graph.Tree.List(dir) {
			if strings.HasSuffix(strings.TrimSuffix(entry.Name, ".json"), ".tfvars") {
				varFile := l.index.graph.Syntax.Read(l.index.graph.Tree, path.Join(dir, entry.Name))
				names = slices.AppendSeq(names, maps.Keys(varFile.Body().Attributes))
			}
		}
	}
	for _, reader := range l.index.readersOf(u) {
		if !reader.Inspected() {
			continue
		}
		for name := range reader.Module.Variables() {
			// A reader that was converted earlier sets the variable itself.
			finished := setsFromDependency(reader, name) && l.index.likeOurs(reader.Module, name)
			if !finished && !l.index.isOurs(reader.Module, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (l *layout) nameSlots(s *site) {
	first := s.members[0]
	lookup, configured := l.index.graph.Options.Config.NamesFor(graph.SiteOf(first.module, first.block))
	lookup = identifier(lookup, "remote")
	for _, named := range s.slots {
		if named.Output == "" {
			named.Variable = l.claim("var.", s.homes(), plural(lookup, s.form.Repeat), lookup+"_outputs")
			local := map[bridge.Level]string{bridge.Outputs: "_outputs", bridge.Instance: "_state"}[s.form.Level]
			named.Local = l.claim("local.", s.homes(), lookup+local, "remote_"+lookup+local)
			continue
		}
		single := outputName(lookup, named.Output)
		plain := plural(single, s.form.Repeat)
		// Of the outputs id and ids, the first must not take the name of the second.
		if plain != single && slices.ContainsFunc(s.slots, func(other *slot) bool {
			return outputName(lookup, other.Output) == plain
		}) {
			plain = collectionName(single, s.form.Repeat)
		}
		named.Variable = l.claim("var.", s.homes(), cmp.Or(configured[named.Output], plain), "remote_"+plain)
		named.Local = l.claim("local.", s.homes(), named.Variable, named.Variable+"_value")
	}
}

func outputName(lookup, output string) string {
	return identifier(joined(lookup, strings.Trim(nonWord.ReplaceAllString(output, "_"), "_")), "remote")
}

// nameVariables names a module's new variables after the variables that they feed. Where one block is reached
// with different values, each name starts with that of its call.
func (l *layout) nameVariables(variables []*variable) {
	for _, v := range variables {
		if v.name != "" {
			continue
		}
		in := v.targets[0]
		name := plural(in.child.name, in.spread)
		candidates := []string{name, joined(identifier(in.call.Name, "remote"), name), "remote_" + name}
		if slices.ContainsFunc(variables, func(other *variable) bool {
			return other != v && other.origins[0] == v.origins[0] && other.targets[0].child != nil &&
				other.targets[0].child.name == in.child.name
		}) {
			candidates = candidates[1:]
		}
		v.name = l.claim("var.", []string{v.dir}, candidates...)
	}
}
