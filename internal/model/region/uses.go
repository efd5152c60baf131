package region

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// use is a value that a unit hands on: to a resource, to a module that cannot be read, or as an output. A map of AMIs
// by region is no use, and the one that is looked up in it is.
type use struct {
	*evaluation
	// resource is nil for the others.
	resource *resource
	// owner is the address of the block, and attribute the name inside it. An input has no owner.
	owner, attribute string
	value            cty.Value
	// from is the expression, and then the for_each of each dynamic block around it. An input has none.
	from []site
}

// uses lists all that a unit hands on.
func (u evaluated) uses() []use {
	var uses []use
	for _, r := range u.resources {
		if r.kind == module.RemoteState {
			continue // A state stays in the region of its bucket.
		}
		owner := use{evaluation: u.evaluation, resource: r, owner: r.address()}
		for _, decl := range r.item.Decls {
			uses = append(uses, owner.inBody(decl.Block.Body, r.each, true)...)
		}
	}
	for _, closed := range u.closed {
		uses = append(uses, u.arguments(closed)...)
	}
	for _, name := range sortedKeys(u.root.Module.Outputs()) {
		expr := u.root.Module.Outputs()[name].Expr("value")
		uses = append(uses, use{
			evaluation: u.evaluation, owner: "output", attribute: name, value: u.root.Eval(expr, module.Each{}),
			from: []site{{u.root, nil, expr}},
		})
	}
	if !u.unit.Inspected() {
		for _, name := range sortedKeys(u.root.Run.Vars.Set) {
			uses = append(uses, use{evaluation: u.evaluation, attribute: name, value: u.root.Run.Vars.Set[name].Value})
		}
	}
	return uses
}

func (e *evaluation) arguments(closed closedCall) []use {
	in, call := closed.in, closed.call
	if call.Expr("providers") != nil {
		return nil // It may work in any region.
	}
	var uses []use
	instances, _ := in.Expand(call.Repetition()) // A call with too many is reported as not read.
	for _, each := range instances {
		for _, attr := range syntax.Attributes(call.Decls[0].Block.Body) {
			if !slices.Contains(metaArguments, attr.Name) {
				uses = append(uses, use{
					evaluation: e, owner: in.Address() + "module." + call.Name + each.Suffix(), attribute: attr.Name,
					value: in.Eval(attr.Expr, each), from: []site{{in, call.Item, attr.Expr}},
				})
			}
		}
	}
	return uses
}

// inBody gives a use for each attribute of a resource's body, or of a block inside it.
func (u use) inBody(body *hclsyntax.Body, each module.Each, top bool) []use {
	r := u.resource
	var uses []use
	for _, attr := range syntax.Attributes(body) {
		if top && (slices.Contains(metaArguments, attr.Name) || r.item.Attr(attr.Name) != attr) {
			continue
		}
		one := u
		one.attribute += attr.Name
		one.value = r.in.Eval(attr.Expr, each)
		one.from = append([]site{{r.in, r.item, attr.Expr}}, u.from...)
		// replica { region_name = "us-east-1", kms_key_arn = ... } is about that region, and says so.
		if !top && r.namesOtherRegion(attr.Name, one.value) {
			return nil
		}
		uses = append(uses, one)
	}
	for _, block := range body.Blocks {
		inner := u
		switch block.Type {
		case "lifecycle":
		case "dynamic":
			inner.attribute += syntax.Label(block) + "."
			uses = append(uses, inner.inDynamic(block, each)...)
		default:
			inner.attribute += block.Type + "."
			uses = append(uses, inner.inBody(block.Body, each, false)...)
		}
	}
	return uses
}

func (u use) inDynamic(block *hclsyntax.Block, each module.Each) []use {
	r, forEach := u.resource, block.Body.Attributes["for_each"]
	if forEach == nil {
		return nil
	}
	collection := r.in.Eval(forEach.Expr, each)
	if !eval.Countable(collection) {
		return nil
	}
	iterator := syntax.Label(block)
	if attr := block.Body.Attributes["iterator"]; attr != nil {
		iterator = hcl.ExprAsKeyword(attr.Expr)
	}
	u.from = append(slices.Clone(u.from), site{r.in, r.item, forEach.Expr})
	var uses []use
	for key, value := range collection.Elements() {
		turn := each.With(iterator, cty.ObjectVal(map[string]cty.Value{"key": key, "value": value}))
		for _, content := range syntax.Blocks(block.Body, "content") {
			uses = append(uses, u.inBody(content.Body, turn, false)...)
		}
	}
	return uses
}

func (e *evaluation) namesOtherRegion(key string, value cty.Value) bool {
	name := Normal(eval.Text(value))
	isSetting := strings.Contains(key, "region") || strings.Contains(key, "location")
	return isSetting && name != e.place.Region && IsName(name)
}

// forPeople matches the attributes whose text no cloud acts on.
var forPeople = regexp.MustCompile(`(^|[._])(tags|tags_all|labels|description|comment)$`).MatchString

// texts lists the strings of a value, less those that are filed under a region which is not the unit's.
func (e *evaluation) texts(value cty.Value) []string {
	if text, isText := eval.String(value); isText {
		return []string{text}
	}
	if value.IsNull() || !value.CanIterateElements() {
		return nil
	}
	var texts []string
	for key, element := range value.Elements() {
		name := ""
		if eval.IsMapping(value) {
			name = eval.Text(key)
		}
		if e.namesOtherRegion(name, element) {
			return nil
		}
		if !forPeople(name) && (name == e.place.Region || !IsName(name)) {
			texts = append(texts, e.texts(element)...)
		}
	}
	return texts
}

// describe names the use to a person.
func (u use) describe() string {
	if u.owner == "" {
		return "the input " + u.attribute
	}
	return u.owner + "." + u.attribute
}

func (u use) blame(text string) blame {
	if len(u.from) == 0 {
		b := u.blameInput(u.attribute, text)
		b.used = u.unit.Source.Expr.Range()
		return b
	}
	return u.blameValue(text, u.from...)
}
