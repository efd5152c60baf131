package compare

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/source"
	"github.com/tfrewire/tfrewire/internal/model/unit"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare/paths"
)

// layer is one of a unit's files, before and after.
type layer struct {
	*root
	wasIn, nowIn *unit.Config
}

// settings compares every attribute of each of the unit's files, whether or not tfrewire knows its meaning.
func (r *root) settings() {
	// A reload hands on the very configuration of a unit that read nothing that changed.
	if r.was.Own == nil || r.was.Own == r.now.Own && !r.moving() && r.declared.Ref == "" {
		return
	}
	r.source()
	was, now := r.was.Own.Layers(), r.now.Own.Layers()
	for i := range was {
		l := layer{r, was[i], now[i]}
		l.block(blockPair{was: &hclsyntax.Block{Body: was[i].File.Body()}, now: &hclsyntax.Block{Body: now[i].File.Body()}})
	}
}

// source compares the source in force, whichever file sets it.
func (r *root) source() {
	want := r.was.Source.Text
	if r.declared.Ref != "" {
		want = source.WithRef(want, r.declared.Ref)
	}
	if r.move.Matcher(paths.RuleOf("terraform", "source"), paths.At(r.was)).SameText(want, r.now.Source.Text) {
		return
	}
	if r.judgedByCopy() {
		return
	}
	where := hcl.Range{}
	if r.was.Source.Expr != nil {
		where = r.was.Source.Expr.Range()
	}
	r.differ(OfSetting, "terraform: source", where)
}

func (l layer) block(pair blockPair) {
	if pair.kind() == "locals" || pair.kind() == "generate" && !l.generates(pair.label()) {
		return
	}
	if (pair.was == nil || pair.now == nil) && len(pair.either().Labels) > 0 {
		if !l.mayAddOrRemove(pair) {
			l.differ(OfSetting, "whether it has "+pair.title(), pair.either().TypeRange)
		}
		return
	}
	// A block with no label, such as terraform, says only what its attributes do. So a missing one is an empty one.
	was, now := pair.bodies()
	for _, attr := range pairAttributes(was, now) {
		if !l.comparedElsewhere(pair, attr) && !l.sameAttribute(pair, attr) && !l.losesPrunedFlags(pair, attr) {
			l.settingDiffers(pair, attr)
		}
	}
	for _, nested := range pairBlocks(was.Blocks, now.Blocks) {
		l.block(nested)
	}
}

// generates reports whether this file's generate block is in force on either side: not disabled, and not overridden.
func (l layer) generates(label string) bool {
	return generated(l.was, l.wasIn, label) != nil || generated(l.now, l.nowIn, label) != nil
}

func generated(u *graph.Unit, in *unit.Config, label string) *unit.Generate {
	for i, generate := range u.Generates {
		if generate.Label == label && generate.Contents.In == in {
			return &u.Generates[i]
		}
	}
	return nil
}

// generatesCode reports whether what a generate block writes is part of the module on each side that has the block.
// It is then compared with the rest of the module, which knows what the step may rewrite in it.
func (l layer) generatesCode(label string) bool {
	for _, generate := range []*unit.Generate{generated(l.was, l.wasIn, label), generated(l.now, l.nowIn, label)} {
		if generate == nil {
			continue
		}
		name := path.Clean(generate.Path)
		unknown := eval.IsSymbol(cty.StringVal(strings.TrimSpace(generate.Contents.Text)))
		if unknown || !syntax.IsTerraform(name) || path.Dir(name) != "." {
			return false
		}
	}
	return true
}

// mayAddOrRemove reports whether the step has declared a labelled block that only one side has.
func (l layer) mayAddOrRemove(pair blockPair) bool {
	switch {
	case pair.kind() == "dependency" && l.followsSplit(pair):
		return true
	case strings.HasSuffix(pair.kind(), "_hook"):
		return pair.now == nil && slices.Contains(l.declared.Hooks, pair.label())
	case pair.kind() == "dependency" && pair.was == nil:
		return l.mayAddDependency(pair.now)
	case pair.kind() == "dependency":
		return slices.ContainsFunc(l.was.Dependencies, func(d unit.Dependency) bool {
			return d.Block == pair.was && slices.Contains(l.declared.Dropped, d.Dir)
		})
	case pair.kind() == "generate" && pair.was == nil && len(l.declared.Inputs) > 0:
		// An input that is too long for the environment travels in a var file, whose values are compared.
		generate := generated(l.now, l.nowIn, pair.label())
		return slices.Contains(l.now.Vars.Files, path.Join(l.now.Dir, generate.Path))
	case pair.kind() == "extra_arguments" && pair.was == nil:
		return l.onlyResupplies(pair.now)
	case pair.kind() == "extra_arguments":
		return l.onlyPrunedFlags(pair.was)
	case pair.kind() == "generate":
		// A block goes with the last of its code.
		return l.generatesCode(pair.label()) && len(l.expect.Code[codeOf(l.before, l.was).Dir]) > 0
	}
	return false
}

// newDependencyAttributes are all that a new dependency block may say. Any other could withhold or replace outputs.
var newDependencyAttributes = []string{"config_path", "mock_outputs", "mock_outputs_allowed_terraform_commands"}

func (l layer) mayAddDependency(block *hclsyntax.Block) bool {
	// A label in the unit would silently take over the same one in an include.
	if slices.ContainsFunc(l.was.Dependencies, func(d unit.Dependency) bool { return d.Label == syntax.Label(block) }) {
		return false
	}
	for name := range block.Body.Attributes {
		if !slices.Contains(newDependencyAttributes, name) {
			return false
		}
	}
	return !l.plansWithMocks(block) && l.namesProducer(block)
}

// plansWithMocks reports whether a block has mocks that plan may use, and so save into a file that is applied.
func (l layer) plansWithMocks(block *hclsyntax.Block) bool {
	if block.Body.Attributes["mock_outputs"] == nil {
		return false
	}
	commands := eval.Texts(l.nowIn.Attribute(block.Body, "mock_outputs_allowed_terraform_commands"))
	return len(commands) == 0 || slices.Contains(commands, "plan") || slices.Contains(commands, "apply")
}

func (l layer) namesProducer(block *hclsyntax.Block) bool {
	return slices.ContainsFunc(l.now.Dependencies, func(d unit.Dependency) bool {
		return d.Block == block && slices.Contains(l.declared.Producers, d.Dir)
	})
}

// comparedElsewhere reports whether another check judges an attribute by its effect, after the layers are merged.
func (l layer) comparedElsewhere(pair blockPair, attr attributePair) bool {
	if l.followsSplitBy(pair, attr) {
		return true
	}
	switch pair.kind() + "." + attr.name {
	case ".inputs", ".remote_state", "terraform.source":
		return true
	case "terraform.include_in_copy":
		return l.judgedByCopy()
	case "generate.contents":
		isDivided := l.half != nil && l.wasIn == l.was.Own
		return (!l.moving() || isDivided) && l.generatesCode(pair.label())
	case "dependencies.paths":
		return len(l.declared.Producers) > 0
	case "dependency.mock_outputs", "dependency.mock_outputs_allowed_terraform_commands":
		return slices.Contains(l.declared.Mocked, pair.label()) && !l.plansWithMocks(pair.now)
	case "dependency.skip_outputs":
		return attr.now == nil && l.namesProducer(pair.now)
	}
	return pair.kind() == "remote_state"
}

func (l layer) sameAttribute(pair blockPair, attr attributePair) bool {
	wasBody, nowBody := pair.bodies()
	was, now := l.wasIn.Attribute(wasBody, attr.name), l.nowIn.Attribute(nowBody, attr.name)
	if l.declared.StateKey {
		was, now = withoutKeys(was), withoutKeys(now)
	}
	if dir := paths.WorkingDir(wasBody, attr.name); dir != nil {
		return l.move.Command(l.was, eval.Text(l.wasIn.Eval(dir))).Same(was, now)
	}
	return l.move.Matcher(paths.RuleOf(pair.kind(), attr.name), paths.At(l.was)).Same(was, now)
}

var (
	backendBlock = regexp.MustCompile(`(?s)(\bbackend\s+"\w+"|\bcloud|"backend"\s*:)\s*\{.*?\}`)
	keyArgument  = regexp.MustCompile(`(^|[= ])(` + strings.Join(paths.KeySettings, "|") + `)=\S*`)
)

// withoutKeys takes out of a value what sets a state key, as in -backend-config=key=stage/app. The backend that
// results from it is compared instead.
func withoutKeys(value cty.Value) cty.Value {
	stripped, _ := cty.Transform(value, func(_ cty.Path, element cty.Value) (cty.Value, error) {
		text, isText := eval.String(element)
		if !isText {
			return element, nil
		}
		text = backendBlock.ReplaceAllString(text, "")
		if !strings.Contains(text, "\n") {
			text = keyArgument.ReplaceAllString(text, "")
		}
		return cty.StringVal(text), nil
	})
	return stripped
}
