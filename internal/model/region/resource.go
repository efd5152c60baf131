package region

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// metaArguments are Terraform's, and say nothing to the cloud.
var metaArguments = []string{"count", "for_each", "provider", "providers", "depends_on", "lifecycle"}

// resource is one instance of a resource or a data source, in one unit.
type resource struct {
	*evaluation
	in   *module.Instance
	item *module.Item
	each module.Each
	kind string
	data bool
	// maybe marks an instance that a count or a for_each which is not known may leave out.
	maybe bool
	// provider is the block that configures it, in providerIn. It is nil where there is none.
	provider   *module.Item
	providerIn *module.Instance
	// home is the region that the provider is to be in, or "". aliased says that it is not the unit's default one.
	home    string
	aliased bool
}

// contents is all that a unit's module and the modules below it declare.
type contents struct {
	resources []*resource
	// closed are the calls that cannot be followed.
	closed []closedCall
}

type closedCall struct {
	in   *module.Instance
	call *module.Call
	why  string
}

func (e *evaluation) contents() contents {
	var found contents
	e.gather(e.root, &found)
	return found
}

func (e *evaluation) gather(in *module.Instance, found *contents) {
	for _, address := range sortedKeys(in.Module.Resources()) {
		found.resources = append(found.resources, e.expand(in, address)...)
	}
	for _, call := range in.Module.Calls {
		instances, err := in.Expand(call.Repetition())
		if err == nil && len(instances) == 0 || switchedOff(in, call.Item) {
			continue
		}
		if why := e.whyClosed(in, call); why != "" {
			found.closed = append(found.closed, closedCall{in, call, why})
			continue
		}
		for _, child := range in.Children(call).Instances {
			e.gather(child, found)
		}
	}
}

func (e *evaluation) whyClosed(in *module.Instance, call *module.Call) string {
	if call.Dir == "" {
		return notHere(eval.Text(in.Eval(call.Expr("source"), module.Each{})))
	}
	if err := in.Children(call).Err; err != nil {
		return err.Error()
	}
	if broken := e.graph.Loader.Load(call.Dir).Broken; broken != nil {
		return broken.File + " does not parse"
	}
	return ""
}

func notHere(text string) string {
	return fmt.Sprintf("its source, %s, is not in this repository", source.WithoutSecrets(eval.Show(text)))
}

// expand gives the instances of the block at an address.
func (e *evaluation) expand(in *module.Instance, address string) []*resource {
	item := in.Module.Resources()[address]
	if switchedOff(in, item) {
		return nil
	}
	instances, err := in.Expand(item.Repetition())
	if err != nil {
		// There are more than the limit, so one whose key is unknown stands for all.
		instances = []module.Each{{Repeat: item.Repetition().Repeat, Key: eval.Derive("instances").AsString()}}
	}
	block := resource{evaluation: e, in: in, item: item, kind: syntax.Label(item.Decls[0].Block)}
	block.data = strings.HasPrefix(address, "data.")
	block.findProvider()
	for at := in; at != nil; at = at.Parent {
		block.maybe = block.maybe || !eval.KnownText(at.Each.Key)
	}
	var resources []*resource
	for _, each := range instances {
		r := block
		r.each = each
		r.maybe = r.maybe || !eval.KnownText(each.Key)
		resources = append(resources, &r)
	}
	return resources
}

// switchedOff is OpenTofu's lifecycle { enabled = false }.
func switchedOff(in *module.Instance, item *module.Item) bool {
	enabled := module.Enabled(item.Decls[0].Block)
	return enabled != nil && in.Eval(enabled.Expr, module.Each{}).RawEquals(cty.False)
}

func (r *resource) address() string {
	prefix := r.in.Address()
	if r.data {
		prefix += "data."
	}
	return prefix + r.kind + "." + r.item.Name + r.each.Suffix()
}

func (r *resource) value(attribute string) cty.Value {
	return r.in.Eval(r.item.Expr(attribute), r.each)
}

// set lists the attributes and the blocks that are written, in order of name.
func (r *resource) set() []string {
	var names []string
	for _, decl := range r.item.Decls {
		names = append(names, sortedKeys(decl.Block.Body.Attributes)...)
		for _, block := range decl.Block.Body.Blocks {
			names = append(names, cmp.Or(syntax.Label(block), block.Type))
		}
	}
	slices.Sort(names)
	isMeta := func(name string) bool { return slices.Contains(metaArguments, name) }
	return slices.DeleteFunc(slices.Compact(names), isMeta)
}

// findProvider follows `provider = aws.east` up through the `providers` of each call.
func (r *resource) findProvider() {
	address, _, _ := strings.Cut(r.kind, "_")
	if expr := r.item.Expr("provider"); expr != nil {
		address = providerAddress(expr)
	}
	for in := r.in; in != nil; in = in.Parent {
		if r.providers[in.Module] == nil {
			r.providers[in.Module] = ProvidersOf(in.Module)
		}
		// A called module may declare provider "aws" { alias = "east" }, for its caller to fill.
		if block := r.providers[in.Module][address]; block != nil && (in.Parent == nil || block.Attr("region") != nil) {
			r.provider, r.providerIn = block, in
			break
		}
		if in.Parent != nil {
			address = passedFor(in.Call, address)
		}
	}
	r.aliased = address == "" || strings.Contains(address, ".")
	switch {
	case !r.aliased:
		// A default provider that is not there yet is a mismatch, and is reported as that.
		r.home = r.place.Region
	case r.provider != nil:
		r.home = providerRegion(r.providerIn, r.provider).Region()
	}
}

// passedFor gives the caller's name for a provider of the called module.
func passedFor(call *module.Call, address string) string {
	if passed, ok := call.Expr("providers").(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range passed.Items {
			if providerAddress(item.KeyExpr) == address {
				return providerAddress(item.ValueExpr)
			}
		}
	}
	return address
}

// providerAddress gives "" for an instance of a provider that has for_each.
func providerAddress(expr hclsyntax.Expression) string {
	if traversal, problems := hcl.AbsTraversalForExpr(expr); !problems.HasErrors() {
		names := syntax.FirstNames(traversal)
		return strings.TrimSuffix(names[0]+"."+names[1], ".")
	}
	text, _ := syntax.KeyName(expr)
	literal, _ := syntax.Literal(expr)
	return cmp.Or(literal, text)
}

var awsAccountID = regexp.MustCompile(`\b\d{12}\b`)

// account is equal for two resources that are taken to be in one account: that of their environment, unless the code
// names another.
func (r *resource) account() string {
	settings := eval.Null
	if r.provider != nil {
		settings = r.providerIn.Body(r.provider.Decls[0].Block.Body)
	}
	setting := func(name string) string { return strings.Join(eval.StringsIn(eval.Field(settings, name)), " ") }
	role := cmp.Or(eval.Text(eval.Field(eval.Field(settings, "assume_role"), "role_arn")), r.unit.IAMRole())
	named := cmp.Or(eval.Text(r.value("project")), setting("project"), setting("subscription_id"),
		awsAccountID.FindString(role+" "+setting("allowed_account_ids")), role, setting("profile"))
	if !strings.HasPrefix(r.kind, "google_") && r.place.Region != "" {
		// The profiles stage-us-east-1 and stage-us-west-2 are one account. Two projects so named are two.
		named = strings.ReplaceAll(named, r.place.Region, "")
	}
	return r.environment + " " + named
}
