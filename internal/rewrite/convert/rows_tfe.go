package convert

import (
	"maps"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/source"
)

// tfeRows lists the tfe_outputs blocks: for each unit that reaches one, or else once. They are all kept.
func (x *index) tfeRows() []Row {
	var rows []Row
	listed := map[config.Site]bool{}
	for _, u := range x.graph.Units {
		for _, r := range u.TFEReaches {
			listed[r.Site()] = listed[r.Site()] || len(r.Lookups) > 0 || r.Problem != nil
			if x.options.Scope.Has(u) && x.options.Scope.HasReach(r) {
				rows = append(rows, tfeRowsOf(r)...)
			}
		}
	}
	settings := x.graph.Options.Config
	for _, dir := range slices.Sorted(maps.Keys(x.graph.Modules)) {
		for _, block := range x.graph.Modules[dir].TFELookups {
			site := graph.SiteOf(x.graph.Modules[dir], block)
			inScope := x.options.Scope.HasFile(site.File) && !settings.Excludes(site.File)
			if listed[site] || source.Mounted(dir) || !inScope {
				continue
			}
			row := tfeRow(site, block)
			row.keep(tfeProblem(nil), settings.KeepFor(site, "") != nil)
			rows = append(rows, row)
		}
	}
	return rows
}

func tfeRow(site config.Site, block *module.Item) Row {
	row := blockRow(site, block.Range().Start.Line)
	row.Address, row.DataSource = "data."+module.TFEOutputs+"."+block.Name, module.TFEOutputs
	return row
}

func tfeRowsOf(r *graph.Reach) []Row {
	base := tfeRow(r.Site(), r.Block)
	base.Unit, base.Address, base.Environment = r.Unit.Dir, r.Address(), r.Unit.Environment
	if r.Problem != nil {
		base.keep(tfeProblem(nil), r.Keep != nil)
		return []Row{base}
	}
	rows := make([]Row, len(r.Lookups))
	for i, lookup := range r.Lookups {
		row := base
		row.locate(lookup)
		if producer := lookup.Producer; producer != nil {
			row.Undeclared = r.Used && producer != r.Unit && !r.Unit.Declares(producer.Dir)
		}
		row.keep(tfeProblem(lookup), r.Keep != nil)
		rows[i] = row
	}
	return rows
}

// tfeProblem says why a block stays, and why the lookup, which may be nil, has no producer.
func tfeProblem(lookup *graph.Lookup) *graph.Problem {
	problem := graph.Problemf(TFEOutputs,
		"tfe_outputs asks HCP Terraform for the outputs, and marks them sensitive where an input would not be. "+
			"Pass the values in from a dependency block by hand, or keep the lookup.")
	if lookup != nil && lookup.Owner() == nil {
		problem.Detail += " " + lookup.Problem.Detail
	}
	return problem
}
