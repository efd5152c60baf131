package wireregion

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/edit"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/pins"
	"github.com/tfrewire/tfrewire/internal/model/region"
	"github.com/tfrewire/tfrewire/internal/rewrite/compare"
	"github.com/tfrewire/tfrewire/internal/rewrite/draft"
	"github.com/tfrewire/tfrewire/internal/rewrite/emit"
)

// try makes the edits in a draft of its own, with the region files, and compares.
func (s *survey) try(sites []site, regionFiles []tree.Change) (*draft.Trial, error) {
	d := draft.New(s.graph)
	// Naming a variable has the proof compare the rendered providers, also where no site sets one.
	expect := compare.Expect{Code: compare.Code{}, Resupplied: []string{s.local}}
	for _, file := range regionFiles {
		d.Write(file.Path, file.Data)
		expect.Files = append(expect.Files, file.Path)
	}
	if err := d.Flush(); err != nil {
		return nil, err
	}

	byFile := map[string][]site{}
	var rewrites []site
	for _, st := range s.lift(sites) {
		switch st.kind {
		case code:
			rewrites = append(rewrites, st)
		case fixed:
			d.File(st.file).Replace(st.span(), st.old)
		case varFileLine:
			removeLine(d.File(st.file), st.variable)
		default:
			byFile[st.file] = append(byFile[st.file], st)
		}
		if st.variable != "" && !slices.Contains(expect.Resupplied, st.variable) {
			expect.Resupplied = append(expect.Resupplied, st.variable)
		}
	}
	s.writeCode(d, rewrites, expect.Code)
	read := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		r := s.readerFor(name, byFile[name], d.Tree())
		writeSites(d.File(name), r, byFile[name])
		for _, v := range s.viewers[name] {
			read[fileAbove(d.Tree(), v.config.Dir)] = true
		}
	}
	expect.Files = append(expect.Files, s.completeRegionFiles(d, read)...)
	return d.Try(expect)
}

// completeRegionFiles gives the local to each region.hcl that is now read and lacks it, as another environment's
// may. It lists those files.
func (s *survey) completeRegionFiles(d *draft.Draft, read map[string]bool) []string {
	var completed []string
	for _, name := range slices.Sorted(maps.Keys(read)) {
		if s.graph.Tree.Stat(name) != tree.File || s.parse(name).Local(s.local) != nil || !emit.MayEdit(s.graph, name) {
			continue
		}
		value := spell.Quote(path.Base(path.Dir(name)))
		if other, _ := regionLocal(s.graph, name); other != "" {
			value = "local." + other
		} else if !region.IsName(path.Base(path.Dir(name))) {
			continue
		}
		addLocal(d.File(name), s.local+" = "+value)
		completed = append(completed, name)
	}
	return completed
}

func removeLine(doc *edit.Doc, variable string) {
	// A file that an argument names must stay, even empty.
	doc.DropIfEmpty = path.Base(doc.Path) == "terraform.tfvars" || strings.HasSuffix(doc.Path, ".auto.tfvars")
	doc.Remove(doc.Body().Attributes[variable].SrcRange)
}

// writeSites edits one Terragrunt file.
func writeSites(doc *edit.Doc, r reader, sites []site) {
	defineReader(doc, r)
	var inputs []emit.Input
	var flags []string
	for _, st := range sites {
		switch {
		case r.host != nil && st == *r.host:
		case st.kind == expression:
			doc.Replace(st.span(), r.value(st))
		case st.kind == templateText:
			doc.Replace(st.span(), "${"+r.value(st)+"}")
		case st.kind == input:
			inputs = append(inputs, emit.Input{Name: st.variable, Value: st.form.spell(r.source)})
		case st.kind == flag:
			flags = append(flags, fmt.Sprintf(`"-var=%s=${%s}"`, st.variable, st.form.spell(r.source)))
		}
	}
	writeInputs(doc, r, inputs)
	writeFlags(doc, r, flags)
}

func defineReader(doc *edit.Doc, r reader) {
	name := strings.TrimPrefix(r.source, "local.")
	switch {
	case r.host != nil:
		if r.comment != "" {
			doc.AddAbove(doc.Local(name).SrcRange.Start.Byte, r.comment)
		}
		doc.Replace(r.host.span(), r.definition)
	case r.definition != "":
		addLocal(doc, strings.TrimSpace(r.comment+"\n"+name+" = "+r.definition))
	}
}

// addLocal adds lines to a file's locals, or gives it some below its includes.
func addLocal(doc *edit.Doc, lines string) {
	body := doc.Body()
	if existing := syntax.Blocks(body, "locals"); len(existing) > 0 {
		// The table of pins stays last, since it will go.
		attributes := syntax.Attributes(existing[0].Body)
		lasting := slices.DeleteFunc(slices.Clone(attributes), func(attr *hclsyntax.Attribute) bool {
			return pins.IsTable(attr.Name)
		})
		switch {
		case len(attributes) == 0:
			doc.AddAttribute(existing[0], nil, lines)
		case len(lasting) == 0:
			doc.Prepend(existing[0], lines)
		case strings.HasPrefix(lines, "#"):
			doc.AddAttribute(existing[0], lasting[len(lasting)-1], "\n"+lines)
		default:
			doc.AddAttribute(existing[0], lasting[len(lasting)-1], lines)
		}
		return
	}
	text := "locals {\n" + lines + "\n}"
	if includes := syntax.Blocks(body, "include"); len(includes) > 0 {
		doc.InsertAfter(includes[len(includes)-1].Range(), text)
		return
	}
	var items []hcl.Range
	for _, attr := range body.Attributes {
		items = append(items, attr.SrcRange)
	}
	for _, block := range body.Blocks {
		items = append(items, block.Range())
	}
	if len(items) == 0 {
		doc.Append(text)
		return
	}
	doc.InsertBefore(slices.MinFunc(items, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte }), text)
}

func writeInputs(doc *edit.Doc, r reader, inputs []emit.Input) {
	if !r.nullable || len(inputs) == 0 {
		emit.SetInputs(doc, inputs)
		return
	}
	// A null input would beat the module's default.
	var entries []string
	for _, in := range inputs {
		entries = append(entries, spell.Key(in.Name)+" = "+in.Value)
	}
	object := edit.Format([]byte("{\n" + strings.Join(entries, "\n") + "\n}"))
	emit.MergeInputs(doc, fmt.Sprintf("%s == null ? {} : %s", r.source, object))
}

func writeFlags(doc *edit.Doc, r reader, flags []string) {
	if len(flags) == 0 {
		return
	}
	arguments := "[" + strings.Join(flags, ", ") + "]"
	if r.nullable {
		arguments = r.source + " == null ? [] : " + arguments
	}
	block := "# A var file sets the region too, and would beat an input.\n" +
		"extra_arguments \"region_from_directory\" {\n" +
		"  commands  = get_terraform_commands_that_need_vars()\n" +
		"  arguments = " + arguments + "\n}"
	existing := syntax.Blocks(doc.Body(), "terraform")
	if len(existing) == 0 {
		doc.Append("terraform {\n" + block + "\n}")
		return
	}
	doc.AddBlock(existing[0], block)
}
