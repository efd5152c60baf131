package planfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// Exposure lists the ways in which drift can enter the plan: the arguments that each resource sets, the changes that
// it ignores, and each reference to a resource. Two plans whose lists differ can agree about the stored state, and
// still disagree about the real one:
//
//	lifecycle { ignore_changes = [desired_count] }   # without it, the plan undoes the autoscaler's work
//	records = [aws_instance.web.public_ip]           # a literal in its place may hold yesterday's address
func (p *Plan) Exposure() []string {
	var entries []string
	for key, files := range p.modules {
		for _, file := range files {
			for _, entry := range exposureOf(file) {
				entries = append(entries, key+" "+entry)
			}
		}
	}
	slices.Sort(entries)
	return entries
}

func exposureOf(file *syntax.File) []string {
	var entries []string
	for _, block := range file.Blocks("resource") {
		entries = append(entries, argumentsOf(file, strings.Join(block.Labels, "."), block.Body)...)
	}
	for _, ref := range file.Refs() {
		// A type of resource starts with its provider and an underscore, which var, local and data lack.
		if ref.Binder == nil && strings.Contains(ref.Name(0), "_") {
			entries = append(entries, sourceOf(file, ref.Expr))
		}
	}
	return entries
}

func argumentsOf(file *syntax.File, owner string, body *hclsyntax.Body) []string {
	var entries []string
	for name, attribute := range body.Attributes {
		switch {
		case name == "depends_on":
			// It only orders, and goes when it named nothing but a lookup.
		case name == "ignore_changes" || file.JSON:
			entries = append(entries, fmt.Sprint(owner, ".", name, " = ", sourceOf(file, attribute.Expr)))
		default:
			entries = append(entries, owner+"."+name)
		}
	}
	for _, block := range body.Blocks {
		entries = append(entries, argumentsOf(file, owner+"."+block.Type+syntax.Label(block), block.Body)...)
	}
	return entries
}
