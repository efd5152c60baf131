package region

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// namingAttributes are read back from a resource as they were written, as is any that ends in _name.
var namingAttributes = []string{
	"name", "bucket", "identifier", "cluster_identifier", "account_id", "dataset_id", "project", "location", "region",
}

// idIsName holds the types whose id is the value of an attribute.
var idIsName = map[string]string{
	"aws_iam_role": "name", "aws_iam_user": "name", "aws_iam_group": "name", "aws_s3_bucket": "bucket",
}

// storedValues are in the types of the data sources that give whatever someone has put there.
var storedValues = []string{"_parameter", "secret", "_object", "_invocation", "_export", "_stack"}

// reference gives a resource or a data source as an object: the names that its block gives it, and a symbol for the
// rest. So an inline policy knows its role in `role = aws_iam_role.app.name`.
func (e *evaluation) reference(in *module.Instance, names []string) (value cty.Value, used int) {
	used = 2
	if names[0] == "data" {
		used = 3
	}
	if len(names) < used {
		return eval.Null, 0
	}
	if names[1] == module.RemoteState {
		return e.lookedUp(in, names)
	}
	address := strings.Join(names[:used], ".")
	item := in.Module.Resources()[address]
	if item == nil || names[0] == "data" && !isCloudFact(names[1]) {
		return eval.Null, 0
	}
	value, err := e.computed.Get(in.Address()+address, func() cty.Value { return e.instances(in, address) })
	if err != nil || value.IsNull() {
		return eval.Null, 0
	}
	return value, used
}

// isCloudFact reports whether a data source gives the same answer to the same question in one account and region.
func isCloudFact(dataType string) bool {
	provider, _, _ := strings.Cut(dataType, "_")
	stored := slices.ContainsFunc(storedValues, func(part string) bool { return strings.Contains(dataType, part) })
	return cloudOfProvider(provider) != "" && !stored
}

// lookedUp gives data.terraform_remote_state.x.outputs.y as a dependency on the same unit would.
func (e *evaluation) lookedUp(in *module.Instance, names []string) (value cty.Value, used int) {
	if len(names) < 5 || names[3] != "outputs" {
		return eval.Null, 0
	}
	for lookup := range e.unit.Lookups() {
		if lookup.Producer == nil || lookup.Address() != in.Address()+strings.Join(names[:3], ".") {
			continue
		}
		outputs := eval.Unknown(unit.OutputsOrigin(lookup.Producer.Dir))
		return e.withOutputs(eval.Derive("index", outputs, cty.StringVal(names[4]))), 5
	}
	return eval.Null, 0
}

// instances gives the value of a block: an object, or a list or a map of them. It is null where they are unknown.
func (e *evaluation) instances(in *module.Instance, address string) cty.Value {
	list, byKey := []cty.Value{}, map[string]cty.Value{}
	for _, r := range e.expand(in, address) {
		if !eval.KnownText(r.each.Key) {
			return eval.Derive("instances", r.symbol(), cty.StringVal(r.each.Key))
		}
		byKey[r.each.Key] = r.object()
		list = append(list, byKey[r.each.Key])
	}
	switch repeat := in.Module.Resources()[address].Repetition().Repeat; {
	case repeat == module.Count:
		return cty.TupleVal(list)
	case repeat == module.ForEach:
		return cty.ObjectVal(byKey)
	case len(list) == 1:
		return list[0]
	}
	return eval.Null
}

func (r *resource) object() cty.Value {
	fields := map[string]cty.Value{}
	for _, name := range r.set() {
		if !slices.Contains(namingAttributes, name) && !strings.HasSuffix(name, "_name") {
			continue
		}
		if value := r.value(name); !value.IsNull() {
			fields[name] = value
		}
	}
	if name, named := fields[idIsName[r.kind]]; named {
		fields["id"] = name
	}
	switch home := cty.StringVal(r.home); {
	case r.kind == "terraform_data":
		fields["output"] = r.value("input")
	case r.home == "":
	case r.kind == "aws_region" && len(fields) == 0:
		fields = map[string]cty.Value{"name": home, "id": home, "region": home}
	case r.kind == "google_client_config":
		fields["region"] = home
	}
	return eval.Merge(r.symbol(), cty.ObjectVal(fields))
}

// symbol stands for what the cloud computes. That of a resource is its own. Two data sources have one symbol where
// they ask one account the same question, as two regions do for the zone example.com.
func (r *resource) symbol() cty.Value {
	if !r.data {
		origin := eval.Origin{Kind: eval.Resource, Name: r.address(), Path: r.unit.Dir}
		return eval.Unknown(origin, r.unit.Dir, r.each.Key)
	}
	origin := eval.Origin{Kind: eval.DataSource, Name: "data." + r.kind, Path: r.environment}
	where := r.account()
	// A bucket's name is enough to find it from any region.
	if global.DataIsRegional(r.kind) && r.kind != "aws_s3_bucket" {
		where += " " + r.place.Dir
	}
	arguments := map[string]cty.Value{}
	for _, name := range r.set() {
		arguments[name] = r.value(name)
	}
	asked := eval.Unknown(origin, where)
	return eval.Derive("data", asked, cty.ObjectVal(arguments))
}
