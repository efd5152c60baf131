package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/bridge"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// supply spells the values of bridges' variables for code that has no unit to set them: a test, or an example.
type supply struct {
	loader *module.Loader
	// slots holds the variables of the blocks that are about to go.
	slots map[variableName]*slot
	// read spells what a slot's block gives in one instance of its module. It gives "" where no value is needed.
	read func(*module.Instance, *slot) (string, *unsupplied)
}

// unsupplied says why a variable of a site can be given no value. cause is a sentence without its full stop.
type unsupplied struct {
	site  *site
	cause string
}

func unsuppliedf(s *site, format string, args ...any) *unsupplied {
	return &unsupplied{s, fmt.Sprintf(format, args...)}
}

func (x *index) newSupply(sites []*site) supply {
	slots := map[variableName]*slot{}
	for _, s := range sites {
		for _, dir := range s.homes() {
			for _, read := range s.slots {
				if x.stillRead(s, read, dir) {
					slots[variableName{dir, read.Variable}] = read
				}
			}
		}
	}
	return supply{loader: x.graph.Loader, slots: slots}
}

// passing is an argument that hands a variable down.
type passing struct {
	call     *module.Call
	argument string
	spread   module.Repeat
}

func passingsOf(m *module.Module, variable string) []passing {
	var found []passing
	for _, call := range m.Calls {
		for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
			if name, spread := bridge.PassedVariable(attr.Expr); name == variable && call.Dir != "" && isInput(attr) {
				found = append(found, passing{call, attr.Name, spread})
			}
		}
	}
	return found
}

// siteBelow gives a site that a module's variable leads to, or nil.
func (s supply) siteBelow(v variableName) *site {
	for queue, i := []variableName{v}, 0; i < len(queue); i++ {
		if read := s.slots[queue[i]]; read != nil {
			return read.site
		}
		for _, passed := range passingsOf(s.loader.Load(queue[i].dir), queue[i].name) {
			queue = union(queue, []variableName{{passed.call.Dir, passed.argument}})
		}
	}
	return nil
}

// value spells what a variable must be in one instance of its module. It gives "" where nothing reads it, as below a
// call with no instances.
func (s supply) value(in *module.Instance, name string) (string, *unsupplied) {
	v := variableName{in.Module.Dir, name}
	var texts []string
	if read := s.slots[v]; read != nil {
		text, problem := s.read(in, read)
		if problem != nil {
			return "", problem
		}
		texts = append(texts, text)
	}
	for _, passed := range passingsOf(in.Module, name) {
		more, problem := s.passed(in, passed)
		if problem != nil {
			return "", problem
		}
		texts = union(texts, more)
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if len(texts) > 1 {
		return "", unsuppliedf(s.siteBelow(v), "It gives different values to the lookups that var.%s serves", name)
	}
	return strings.Join(texts, ""), nil
}

// passed lists the values that the instances of a call ask of the caller's variable.
func (s supply) passed(in *module.Instance, passed passing) ([]string, *unsupplied) {
	below := s.siteBelow(variableName{passed.call.Dir, passed.argument})
	if below == nil {
		return nil, nil
	}
	var texts []string
	var instances []module.Each
	for _, child := range in.Children(passed.call).Instances {
		text, problem := s.value(child, passed.argument)
		if problem != nil {
			return nil, problem
		}
		texts, instances = append(texts, text), append(instances, child.Each)
	}
	if passed.spread == module.Single {
		return texts, nil
	}
	text, known := collectionText(passed.spread, instances, texts)
	if !known {
		return nil, unsuppliedf(below, "The instances of module.%s are not known offline", passed.call.Name)
	}
	return []string{text}, nil
}

// collectionText spells a list or a map with a value for each instance, and reports whether they are all known.
func collectionText(repeat module.Repeat, instances []module.Each, texts []string) (string, bool) {
	var items []string
	for i, each := range instances {
		if !eval.KnownText(each.Key) {
			return "", false
		}
		item := orNull(texts[i])
		if repeat == module.ForEach {
			item = spell.Key(each.Key) + " = " + item
		}
		items = append(items, item)
	}
	switch {
	case repeat == module.Count:
		return "[" + strings.Join(items, ", ") + "]", true
	case len(items) == 0:
		return "{}", true
	}
	return "{\n" + strings.Join(items, "\n") + "\n}", true
}

func orNull(text string) string {
	if text == "" {
		return "null"
	}
	return text
}
