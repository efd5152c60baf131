package shape

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/module"
	"github.com/tfrewire/tfrewire/internal/typefile"
)

// longNumber matches, in a fingerprint, a number with more digits than a float64 keeps.
var longNumber = regexp.MustCompile(`(^|[,\[])-?(\d\.?){16,}(e[-+]?\d+)?,`)

// mayComputeMarkers reports whether a value that only the state knows could be made from text with template markers.
func (t *Types) mayComputeMarkers(producer *graph.Unit, value cty.Value) bool {
	for _, assignment := range producer.Vars.Set {
		if typefile.HasMarkers(eval.Fingerprint(assignment.Value)) {
			return true
		}
	}
	passesOn := slices.ContainsFunc(eval.Origins(value), func(origin string) bool {
		return strings.HasPrefix(origin, "data."+module.RemoteState) || strings.HasPrefix(origin, "the outputs of ")
	})
	return t.hasEscapes(producer.Module) || passesOn && t.upstreamHasMarkers(producer)
}

func (t *Types) upstreamHasMarkers(producer *graph.Unit) bool {
	var upstream []*graph.Unit
	for _, dependency := range producer.Dependencies {
		upstream = append(upstream, t.graph.Unit(dependency.Dir))
	}
	for lookup := range producer.Lookups() {
		upstream = append(upstream, lookup.Producer)
	}
	return slices.ContainsFunc(upstream, func(u *graph.Unit) bool {
		if u == nil {
			return false
		}
		names, _ := t.Names(u)
		return slices.ContainsFunc(names, func(name string) bool { return t.Output(u, name).Markers })
	})
}

func (t *Types) hasEscapes(m *module.Module) bool {
	if found, ok := t.escapes[m]; ok {
		return found
	}
	t.escapes[m] = false
	t.escapes[m] = slices.ContainsFunc(m.Files, func(file *module.File) bool {
		return bytes.Contains(file.Src, []byte("$${")) || bytes.Contains(file.Src, []byte("%%{"))
	}) || slices.ContainsFunc(m.Calls, func(call *module.Call) bool { return call.Dir != "" && t.hasEscapes(t.graph.Loader.Load(call.Dir)) })
	return t.escapes[m]
}
