package convert

import (
	"cmp"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Status is the verdict on a lookup.
type Status string

// The statuses.
const (
	Convertible Status = "convertible"
	Unused      Status = "unused"
	Converted   Status = "converted"
	Kept        Status = "kept"
)

// Row is one lookup as reports show it. Its JSON is a contract.
type Row struct {
	Unit     string       `json:"unit"`
	Address  string       `json:"address"`
	File     string       `json:"file"`
	Line     int          `json:"line"`
	Producer string       `json:"producer,omitempty"`
	Status   Status       `json:"status"`
	Reason   graph.Reason `json:"reason,omitempty"`
	Detail   string       `json:"detail,omitempty"`
	// Config holds the lines of .tfrewire.hcl that would settle a kept lookup.
	Config string `json:"config,omitempty"`
	// Accepted says that the config keeps the lookup.
	Accepted bool `json:"accepted,omitempty"`
	// Exact is set for a convertible lookup. False means that a list, set or map may arrive as a tuple or object.
	Exact *bool `json:"exact,omitempty"`
	// Unread says that an inexact type comes from a git module, which --source-map would show.
	Unread bool `json:"unread,omitempty"`
	// Undeclared says that the unit reads the producer without naming it in a dependency or dependencies block.
	Undeclared  bool   `json:"undeclared,omitempty"`
	Module      string `json:"module"`
	Block       string `json:"block"`
	Environment string `json:"environment,omitempty"`
	Location    string `json:"location,omitempty"`
	// Root is the plain root that reaches the block, in a scan. Unit may then be one that adopt would make.
	Root string `json:"root,omitempty"`
	// DataSource is the block's type, unless that is terraform_remote_state.
	DataSource string `json:"data_source,omitempty"`
}

// NeedsPerson reports whether the lookup is kept without the config's say-so.
func (r Row) NeedsPerson() bool { return r.Status == Kept && !r.Accepted }

// Rows lists the lookups in scope, by unit and address. No block is left out.
func (v *Verdicts) Rows() []Row {
	rows, listed := []Row{}, map[config.Site]bool{}
	for _, r := range v.index.reaches {
		if r.Unit.Role != graph.Terragrunt {
			continue
		}
		site := r.Site()
		listed[site], listed[config.Site{File: site.File, Block: site.Block}] = true, true
		if v.index.options.Scope.Has(r.Unit) && v.index.options.Scope.HasReach(r.Reach) {
			rows = append(rows, v.rowsOf(r)...)
		}
	}
	rows = append(rows, slices.Concat(v.index.unreachedRows(listed), v.index.tfeRows())...)
	slices.SortStableFunc(rows, func(x, y Row) int {
		return cmp.Or(
			cmp.Compare(x.Unit, y.Unit),
			cmp.Compare(x.Address, y.Address),
			cmp.Compare(x.Module, y.Module),
			cmp.Compare(x.File, y.File),
		)
	})
	return rows
}

func (v *Verdicts) rowsOf(r *reach) []Row {
	base := blockRow(r.Site(), r.Block.Range().Start.Line)
	base.Unit, base.Address, base.Environment = r.Unit.Dir, r.Address(), r.Unit.Environment
	switch exact := !v.inexact[r]; {
	case r.Converted:
		base.Status = Converted
	case v.problems[r] != nil:
		base.keep(v.problems[r], r.Keep != nil)
	case !r.member.used:
		base.Status = Unused
	default:
		base.Status, base.Exact = Convertible, &exact
	}
	if len(r.Lookups) == 0 {
		// A block with no instances here is no lookup, but it is listed if it would otherwise go unseen or unexplained.
		if base.Status != Kept && slices.ContainsFunc(r.member.site.reaches, func(other *reach) bool {
			return len(other.Lookups) > 0 && other.Unit.Role == graph.Terragrunt
		}) {
			return nil
		}
		return []Row{base}
	}
	rows := make([]Row, len(r.Lookups))
	for i, lookup := range r.Lookups {
		rows[i] = base
		rows[i].describe(r, lookup, v.problems[r])
		rows[i].noteOldKey(lookup)
		rows[i].Unread = base.Status == Convertible && v.inexact[r] && v.index.hasUnreadType(r, lookup.Producer)
	}
	return rows
}

func (r *Row) describe(reached *reach, lookup *graph.Lookup, problem *graph.Problem) {
	r.locate(lookup)
	if lookup.Producer == nil && !reached.Unit.Adopted() {
		// Scripts take the producer of such a unit's row for a unit. The detail names the plain root.
		r.Producer = ""
	}
	if producer := lookup.Producer; producer != nil {
		r.Undeclared = reached.member.used && producer != reached.Unit && !reached.Unit.Declares(producer.Dir)
	}
	culprit := slices.IndexFunc(reached.Lookups, func(other *graph.Lookup) bool { return other.Problem == problem })
	switch {
	case r.Status != Kept || culprit < 0:
	case lookup.Problem != nil:
		r.keep(lookup.Problem, false)
	default:
		r.keep(graph.Problemf(SiblingKept,
			"%s is kept, and a block's instances convert together. Settle that one, and this one follows.",
			reached.Lookups[culprit].Address()), false)
	}
}

func blockRow(site config.Site, line int) Row {
	address := "data." + module.RemoteState + "." + site.Block
	return Row{Address: address, File: site.File, Line: line, Module: site.Module, Block: site.Block}
}

func (r *Row) keep(problem *graph.Problem, accepted bool) {
	r.Status, r.Reason, r.Detail, r.Accepted, r.Config = Kept, problem.Reason, problem.Detail, accepted, ""
	if !accepted {
		r.Config = cmp.Or(problem.Config, graph.KeepLines(config.Site{Module: r.Module, Block: r.Block}))
	}
}
