package workcopy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// argument is a value that reaches Terraform or a provider.
type argument struct {
	// address is that of its block.
	address string
	attr    *hclsyntax.Attribute
	value   cty.Value
	// opened says that a path here is only opened, and is stored nowhere.
	opened bool
}

// tellsPlace evaluates the code in the checkout and in a copy, and gives the first argument that differs.
func (s *Survey) tellsPlace(c Copy) *Fault {
	if !s.seesPlace {
		return nil
	}
	if s.planned == nil {
		s.planned = argumentsOf(s.start(nil))
	}
	place := c.place(s.files)
	copied := argumentsOf(s.start(place))
	sameFile := func(was, now string) bool {
		now = place.Original(s.files, now)
		wasAt, _ := s.files.Resolve(s.files.Join(s.root, was))
		nowAt, _ := s.files.Resolve(s.files.Join(s.root, now))
		return was == now || wasAt == nowAt
	}
	for i, was := range s.planned {
		// Other instances show first in a count or a for_each, so the lists are in step until then.
		if i < len(copied) && (was.value.RawEquals(copied[i].value) ||
			was.opened && slices.EqualFunc(eval.StringsIn(was.value), eval.StringsIn(copied[i].value), sameFile)) {
			continue
		}
		return new(fault(OwnDirectory, was.attr.SrcRange,
			"Use path.module or a literal in its place, and apply that.",
			"%s.%s is made from the place of the code, by path.cwd, abspath or the path.module of a linked directory. "+
				"In Terragrunt's copy it would have another value.", was.address, was.attr.Name))
	}
	return nil
}

// argumentsOf evaluates all that can reach a plan. Locals, variables and the outputs of called modules count only
// through what uses them.
func argumentsOf(root *module.Instance) []argument {
	all := []argument{}
	eachInstance(root, func(in *module.Instance) {
		for _, file := range in.Module.Files {
			for _, block := range file.Body().Blocks {
				all = append(all, blockArguments(in, block)...)
			}
		}
	})
	return all
}

func blockArguments(in *module.Instance, block *hclsyntax.Block) []argument {
	handsOn := false
	switch block.Type {
	case "locals", "variable", "terraform", "moved", "removed":
		return nil
	case "output":
		if in.Parent != nil {
			return nil
		}
	case "module":
		call := in.Module.Call(syntax.Label(block))
		handsOn = call != nil && call.Dir != "" && callsByPath(call)
	}
	names := block.Labels
	if block.Type != "resource" {
		names = append([]string{block.Type}, names...)
	}
	address := in.Address() + strings.Join(names, ".")

	var all []argument
	for _, name := range []string{"count", "for_each"} {
		if attr := block.Body.Attributes[name]; attr != nil {
			// The values of a for_each count where each.value is used.
			var keys []string
			for _, each := range instancesOf(in, block) {
				keys = append(keys, each.Key)
			}
			all = append(all, argument{address: address, attr: attr, value: eval.Strings(keys...)})
		}
	}
	if handsOn {
		return all
	}
	var collect func(body *hclsyntax.Body, each module.Each)
	collect = func(body *hclsyntax.Body, each module.Each) {
		for _, attr := range syntax.Attributes(body) {
			if attr.Name != "depends_on" && (attr.Name != "for_each" || body != block.Body) {
				all = append(all, argument{address, attr, in.Eval(attr.Expr, each), onlyOpened(block, attr.Name)})
			}
		}
		for _, nested := range body.Blocks {
			// These take no part in a plan.
			if !slices.Contains([]string{"provisioner", "connection", "lifecycle"}, nested.Type) {
				collect(nested.Body, each)
			}
		}
	}
	for _, each := range instancesOf(in, block) {
		collect(block.Body, each)
	}
	return all
}

// openedByData matches the arguments of data sources that take a path, as TYPE.NAME.
var openedByData = regexp.MustCompile(`^(archive_file\.source_(dir|file)|local_\w+\.filename|` +
	`external\.(program|working_dir)|` + module.RemoteState + `\.config)$`)

func onlyOpened(block *hclsyntax.Block, attribute string) bool {
	if block.Type == "provider" {
		// A provider's default tags end up in every resource.
		return !strings.HasSuffix(attribute, "tags") && !strings.HasSuffix(attribute, "labels")
	}
	return block.Type == "data" && openedByData.MatchString(syntax.Label(block)+"."+attribute)
}
