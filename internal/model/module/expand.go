package module

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// The limits on expanding one run.
const (
	MaxCallDepth = 200
	// MaxInstances bounds the instances of one block, and the module instances of one unit.
	MaxInstances = 10000
)

// Repeat is how a block makes its instances.
type Repeat uint8

// The ways to repeat.
const (
	Single Repeat = iota
	Count
	ForEach
)

// Repetition is a block's count or for_each.
type Repetition struct {
	Repeat Repeat
	Expr   hclsyntax.Expression
}

// Repetition gives the item's count or for_each.
func (i *Item) Repetition() Repetition {
	if expr := i.Expr("count"); expr != nil {
		return Repetition{Count, expr}
	}
	if expr := i.Expr("for_each"); expr != nil {
		return Repetition{ForEach, expr}
	}
	return Repetition{}
}

// Each identifies one instance of a block. The zero Each is the only instance of a single block.
type Each struct {
	Repeat Repeat
	// Key is the index or the key, and a symbol when the instances are unknown.
	Key   string
	names map[string]cty.Value
}

// Suffix is the instance's part of an address.
func (e Each) Suffix() string {
	switch {
	case e.Repeat == Single:
		return ""
	case !eval.KnownText(e.Key):
		return "[*]"
	case e.Repeat == Count:
		return "[" + e.Key + "]"
	}
	return "[" + strconv.Quote(e.Key) + "]"
}

// With adds a name for the expressions of the instance, such as the iterator of a dynamic block.
func (e Each) With(name string, value cty.Value) Each {
	names := map[string]cty.Value{}
	maps.Copy(names, e.names)
	names[name] = value
	return Each{e.Repeat, e.Key, names}
}

func counted(index cty.Value) Each {
	count := cty.ObjectVal(map[string]cty.Value{"index": index})
	return Each{Count, eval.Text(index), map[string]cty.Value{"count": count}}
}

func keyed(key, value cty.Value) Each {
	each := cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})
	return Each{ForEach, eval.Text(key), map[string]cty.Value{"each": each}}
}

// Expand lists a block's instances. Where they are unknown, one instance with a symbolic key stands for all.
func (in *Instance) Expand(repetition Repetition) ([]Each, error) {
	if repetition.Repeat == Single {
		return []Each{{}}, nil
	}
	value := in.Eval(repetition.Expr, Each{})
	var instances []Each
	if repetition.Repeat == Count {
		count, err := strconv.Atoi(eval.Text(value))
		if err != nil {
			return []Each{counted(eval.Derive("count.index", value))}, nil //nolint:nilerr // Not a number: unknown.
		}
		for i := range min(count, MaxInstances+1) {
			instances = append(instances, counted(cty.NumberIntVal(int64(i))))
		}
	} else {
		if !eval.Countable(value) || !eval.IsMapping(value) && !eval.Known(value) {
			return []Each{keyed(eval.Derive("each.key", value), eval.Derive("each.value", value))}, nil
		}
		for key, element := range value.Elements() {
			if !eval.IsMapping(value) {
				key = element
			}
			instances = append(instances, keyed(key, element))
		}
	}
	if len(instances) > MaxInstances {
		return nil, fmt.Errorf("it has more than the limit of %d instances", MaxInstances)
	}
	return instances, nil
}

// Children are the instances of one call.
type Children struct {
	Instances []*Instance
	// Err is set when the call cannot be followed: it loops, or passes a limit.
	Err error
}

// Children expands a call whose module can be read.
func (in *Instance) Children(call *Call) *Children {
	if children, ok := in.children[call]; ok {
		return children
	}
	if in.children == nil {
		in.children = map[*Call]*Children{}
	}
	children := &Children{Err: fmt.Errorf("the instances of module.%s depend on themselves", call.Name)}
	in.children[call] = children
	instances, err := in.Expand(call.Repetition())
	in.Run.instances += len(instances)
	if err == nil {
		err = in.mayCall(call)
	}
	children.Err = err
	if err != nil {
		return children
	}
	for _, each := range instances {
		child := in.Run.Root(in.Run.Loader.Load(call.Dir))
		child.Parent, child.Call, child.Each = in, call, each
		children.Instances = append(children.Instances, child)
	}
	return children
}

func (in *Instance) mayCall(call *Call) error {
	var chain []string
	for at := in; at != nil; at = at.Parent {
		chain = append(chain, at.Module.Dir)
	}
	slices.Reverse(chain)
	switch i := slices.Index(chain, call.Dir); {
	case i >= 0:
		return fmt.Errorf("the modules call each other: %s -> %s", strings.Join(chain[i:], " -> "), call.Dir)
	case len(chain) > MaxCallDepth:
		return fmt.Errorf("the calls are more than the limit of %d deep", MaxCallDepth)
	case in.Run.instances > MaxInstances:
		return fmt.Errorf("the unit has more than the limit of %d module instances on the way to its lookups",
			MaxInstances)
	}
	return nil
}

// called resolves module.name, and evaluates only the output that is named where there is one.
func (in *Instance) called(names []string) (cty.Value, int, error) {
	call := in.Module.Call(names[0])
	if call == nil || call.Dir == "" || in.Children(call).Err != nil {
		return in.unknown(eval.ModuleOutput, "module."+strings.Join(names, ".")), 1 + len(names), nil
	}
	instances := in.Children(call).Instances
	if !call.Repeated() && len(names) > 1 {
		value, err := instances[0].Output(names[1])
		return value, 3, err
	}
	list, byKey := []cty.Value{}, map[string]cty.Value{}
	for _, child := range instances {
		if !eval.KnownText(child.Each.Key) {
			return eval.Derive("module."+call.Name, cty.StringVal(child.Each.Key)), 2, nil
		}
		outputs := map[string]cty.Value{}
		for name := range child.Module.Outputs() {
			var err error
			if outputs[name], err = child.Output(name); err != nil {
				return eval.Null, 0, err
			}
		}
		list = append(list, cty.ObjectVal(outputs))
		byKey[child.Each.Key] = cty.ObjectVal(outputs)
	}
	switch call.Repetition().Repeat {
	case Count:
		return cty.TupleVal(list), 2, nil
	case ForEach:
		return cty.ObjectVal(byKey), 2, nil
	default:
		return list[0], 2, nil
	}
}

// Body evaluates a block's attributes, and its nested blocks as objects.
func (in *Instance) Body(body *hclsyntax.Body) cty.Value {
	fields := map[string]cty.Value{}
	for name, attr := range body.Attributes {
		fields[name] = in.Eval(attr.Expr, Each{})
	}
	for _, block := range body.Blocks {
		fields[block.Type] = in.Body(block.Body)
	}
	return cty.ObjectVal(fields)
}
