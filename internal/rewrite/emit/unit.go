package emit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
)

// UnitFile gathers what a unit's own file gains. Nothing is edited before Write.
type UnitFile struct {
	doc          *edit.Doc
	dir          string
	locals       []string
	dependencies []Dependency
	generates    []string
	inputs       []Input
}

// Unit starts the additions to a unit. Goroutines may write different units at once.
func Unit(d *draft.Draft, u *graph.Unit) *UnitFile {
	own, _ := d.Graph().Tree.Resolve(u.Own.File.Path)
	return &UnitFile{doc: d.File(own), dir: u.Dir}
}

// NewUnit starts a terragrunt.hcl in dir. Without a source, the unit runs the code beside it.
func NewUnit(d *draft.Draft, dir, source string) *UnitFile {
	doc := d.File(path.Join(dir, "terragrunt.hcl"))
	if source == "" {
		// The file must exist even if it gains nothing else.
		doc.Append("# Runs the code in this directory.")
	} else {
		doc.Append(block("terraform", "source = "+spell.Quote(source)))
	}
	return &UnitFile{doc: doc, dir: dir}
}

// DependOn adds a dependency block. New blocks are written in order of label.
func (f *UnitFile) DependOn(dependency Dependency) *UnitFile {
	f.dependencies = append(f.dependencies, dependency)
	return f
}

// AddLocal adds a local, whose name must be free.
func (f *UnitFile) AddLocal(name, value string) *UnitFile {
	f.locals = append(f.locals, name+" = "+value)
	return f
}

// SetInput sets an input, where nothing else in the file can override it.
func (f *UnitFile) SetInput(input Input) *UnitFile {
	f.inputs = append(f.inputs, input)
	return f
}

// SetLargeInput sets a variable through a generated var file.
func (f *UnitFile) SetLargeInput(name, value string) *UnitFile {
	return f.SetInputByFile(name, value, "Too large for an input, which travels in the environment.")
}

// SetInputByFile is SetLargeInput, with a comment that gives another reason.
func (f *UnitFile) SetInputByFile(name, value, why string) *UnitFile {
	generate := block("generate "+spell.Quote("input_"+name),
		"path = "+spell.Quote(name+".auto.tfvars.json"),
		`if_exists = "overwrite"`,
		"disable_signature = true",
		"contents = "+spell.Wrapped("contents", "jsonencode({ "+name+" = "+value+" })"))
	f.generates = append(f.generates, "# "+why+"\n"+generate)
	return f
}

// SetsByFile reports whether a unit's file has the block that SetInputByFile writes.
func SetsByFile(file *syntax.File, name string) bool {
	return len(file.Blocks("generate", "input_"+name)) > 0
}

// Write makes the edits.
func (f *UnitFile) Write() {
	var blocks []string
	switch existing := syntax.Blocks(f.doc.Body(), "locals"); {
	case len(f.locals) == 0:
	case len(existing) > 0:
		// Terragrunt allows no second locals block.
		lines := edit.Format([]byte(strings.Join(f.locals, "\n")))
		f.doc.AddAttribute(existing[0], syntax.LastAttribute(existing[0].Body), string(lines))
	default:
		blocks = append(blocks, block("locals", f.locals...))
	}
	slices.SortStableFunc(f.dependencies, func(a, b Dependency) int { return cmp.Compare(a.Label, b.Label) })
	for _, dependency := range f.dependencies {
		blocks = append(blocks, dependency.block(f.dir))
	}
	f.addBlocks(append(blocks, f.generates...))
	SetInputs(f.doc, f.inputs)
}

// addBlocks puts blocks below the last dependency block, or else above the inputs.
func (f *UnitFile) addBlocks(blocks []string) {
	dependencies := syntax.Blocks(f.doc.Body(), "dependency")
	inputs := f.doc.Body().Attributes["inputs"]
	for _, text := range blocks {
		switch {
		case len(dependencies) > 0:
			f.doc.InsertAfter(dependencies[len(dependencies)-1].Range(), text)
		case inputs != nil:
			f.doc.InsertBefore(inputs.SrcRange, text)
		default:
			f.doc.Append(text)
		}
	}
}

// block spells a block. The editor indents and aligns it.
func block(header string, lines ...string) string {
	return header + " {\n" + strings.Join(lines, "\n") + "\n}"
}
