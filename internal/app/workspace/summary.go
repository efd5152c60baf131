package workspace

import (
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// Summary counts the lookups in scope. Its JSON is a contract.
type Summary struct {
	Units        int `json:"units"`
	NotInspected int `json:"not_inspected"`
	Blocks       int `json:"blocks"`
	Lookups      int `json:"lookups"`
	Convertible  int `json:"convertible"`
	Unused       int `json:"unused"`
	Converted    int `json:"converted"`
	Kept         int `json:"kept"`
	// Accepted is the share of Kept that the config lists.
	Accepted   int                  `json:"accepted"`
	Inexact    int                  `json:"inexact"`
	Undeclared int                  `json:"undeclared"`
	Reasons    map[graph.Reason]int `json:"reasons"`
	// Unread is the share of Inexact whose types come from git modules.
	Unread int `json:"unread,omitempty"`
	// TFEBlocks is the share of Blocks that are tfe_outputs.
	TFEBlocks int `json:"tfe_blocks,omitempty"`
}

// Summarise counts rows, and the units in scope.
func Summarise(g *graph.Graph, scope graph.Scope, rows []convert.Row) Summary {
	s := countRows(rows)
	for _, u := range g.Units {
		if scope.Has(u) {
			s.Units++
			s.NotInspected += count(!u.Inspected())
		}
	}
	return s
}

func countRows(rows []convert.Row) Summary {
	s := Summary{Lookups: len(rows), Reasons: map[graph.Reason]int{}}
	blocks := map[place]bool{}
	for _, row := range rows {
		s.TFEBlocks += count(row.DataSource != "" && !blocks[placeOf(row)])
		blocks[placeOf(row)] = true
		s.Convertible += count(row.Status == convert.Convertible)
		s.Unused += count(row.Status == convert.Unused)
		s.Converted += count(row.Status == convert.Converted)
		s.Accepted += count(row.Accepted)
		s.Inexact += count(row.Exact != nil && !*row.Exact)
		s.Unread += count(row.Unread)
		s.Undeclared += count(row.Undeclared)
		if row.Status == convert.Kept {
			s.Kept++
			s.Reasons[row.Reason]++
		}
	}
	s.Blocks = len(blocks)
	return s
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// NeedsPerson reports whether a lookup is kept without the config's say-so.
func (s Summary) NeedsPerson() bool { return s.Kept > s.Accepted }

// place identifies a block.
type place struct {
	file, dataSource, block string
}

func placeOf(row convert.Row) place { return place{row.File, row.DataSource, row.Block} }
