package unit

import (
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Moved gives the file as its unit would see it in the loader's tree, if every path were where to puts it
// and every include were still found. Calling its functions leaves no trace in the original unit.
func (c *Config) Moved(l *Loader, to func(string) string) *Config {
	u := &Unit{Dir: to(c.unit.Dir), Settings: &Settings{}, loader: l, ambient: c.unit.ambient}
	var found *Config
	var clone func(from *Config, via *Include) *Config
	clone = func(from *Config, via *Include) *Config {
		moved := &Config{
			File: from.File.Renamed(to(from.File.Path)),
			Dir:  to(from.Dir),
			Via:  via,
			unit: u,
			lazy: eval.Lazy{Depth: &u.depth},
		}
		for _, include := range from.Includes {
			copied := &Include{Label: include.Label, Block: include.Block, From: moved, Strategy: include.Strategy}
			copied.Config = clone(include.Config, copied)
			moved.Includes = append(moved.Includes, copied)
		}
		if from.Auto != nil {
			moved.Auto = clone(from.Auto, nil)
		}
		if from == c {
			found = moved
		}
		return moved
	}
	u.Own = clone(c.unit.Own, nil)
	if found == nil {
		// The file is not included, but given to read_terragrunt_config.
		clone(c.top(), nil)
	}
	return found
}
