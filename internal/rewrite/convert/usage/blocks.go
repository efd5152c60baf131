package usage

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/types"
)

// untypedArguments are the resource arguments that store whatever type they are given. A provider converts any other.
var untypedArguments = map[string][]string{
	"terraform_data":        {"input", "triggers_replace", "store"},
	"kubernetes_manifest":   {"manifest"},
	"azapi_resource":        {"body"},
	"azapi_update_resource": {"body"},
	"azapi_resource_action": {"body"},
	module.RemoteState:      {"defaults"},
}

// inAttribute works out what a block does with the value of one of its attributes.
func (t *tracer) inAttribute(at place, attr *hclsyntax.Attribute, f flow) {
	top, ok := at.parents[0].(*hclsyntax.Block)
	if !ok {
		return
	}
	switch label := syntax.Label(top); {
	case top.Type == "locals":
		t.followAll(at.module, at.module.Uses("local", attr.Name), 2, f)
	case attr.Name == "depends_on":
	case attr.Name == "for_each":
		t.inForEach(at, f)
	case top.Type == "output" && attr.Name == "value":
		t.inOutput(at, label, f)
	case top.Type == "module" && attr.Name != "count":
		t.inArgument(at, at.module.Call(label), attr.Name, f)
	case slices.Contains(untypedArguments[label], attr.Name):
		t.sink(at, f, attr.Name+" of a "+label)
	default:
		t.consume(at, f)
	}
}

func (t *tracer) inForEach(at place, f flow) {
	outer := at.parents[:len(at.parents)-2]
	block, _ := at.parents[len(outer)].(*hclsyntax.Block)
	iterator := "each"
	if block.Type == "dynamic" {
		iterator = syntax.Label(block)
		if block.Body.Attributes["iterator"] != nil {
			iterator = hcl.ExprAsKeyword(block.Body.Attributes["iterator"].Expr)
		}
	} else {
		t.iterated(at, f, "for_each")
	}
	element, alive := t.selected(at, f, "", false)
	for _, ref := range syntax.RefsIn(block) {
		switch {
		case !ref.Is(iterator):
		case ref.Name(1) == "key" && block.Type == "dynamic":
			t.iterated(at, f, "the keys of a dynamic block")
		case alive:
			t.followBelow(at.module, outer, ref, 1, element.wrapped("value"))
		}
	}
}

func (t *tracer) inOutput(at place, name string, f flow) {
	callers := t.graph.Callers[at.module.Dir]
	switch {
	case f.via != nil:
		callers = []graph.CallSite{*f.via}
	case t.run[at.module.Dir]:
		t.sink(at, f, "the output "+name)
	case len(callers) == 0:
		t.consume(at, f)
	}
	f.via = nil
	for _, site := range callers {
		result := f.wrapped(name)
		if site.Call.Repeated() {
			result = result.wrapped(types.AnyKey)
		}
		for _, caller := range append([]*module.Module{site.Module}, t.variants[site.Module.Dir]...) {
			t.followAll(caller, caller.Uses("module", site.Call.Name), 2, result)
		}
	}
}

func (t *tracer) inArgument(at place, call *module.Call, name string, f flow) {
	if call == nil || call.Dir == "" {
		// What a module that cannot be read does with it is the stated limit of an inexact conversion.
		t.consume(at, f)
		return
	}
	child := t.graph.Loader.Load(call.Dir)
	variable := child.Variables()[name]
	if variable == nil || !module.Type(variable).HasDynamicTypes() {
		t.consume(at, f)
		return
	}
	if !module.Type(variable).Equals(cty.DynamicPseudoType) {
		f = t.consume(at, f)
		f.rebuilt = true
	}
	f.via = &graph.CallSite{Module: at.module, Call: call}
	t.followAll(child, child.Uses("var", name), 2, f)
}
