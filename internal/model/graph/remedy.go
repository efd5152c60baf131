package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/spell"
	"github.com/tfrewire/tfrewire/internal/model/config"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// KeepLines gives the config that accepts a block as it is.
func KeepLines(site config.Site) string {
	return fmt.Sprintf("keep %s %s {\n  reason = \"WHY\"\n}", spell.Quote(config.AnyRef(site.Module)),
		spell.Quote(site.Block))
}

func producerLines(lookup *Lookup, producer string) string {
	site := lookup.Reach.Site()
	address := ""
	if lookup.Each.Repeat != module.Single || lookup.Reach.Instance.Parent != nil {
		address = "address = " + spell.Quote(lookup.Address()) + "\n"
	}
	return formatted(fmt.Sprintf("lookup %s %s {\nunits = %s\n%sproducer = %s\n}",
		spell.Quote(config.AnyRef(site.Module)), spell.Quote(site.Block),
		spell.List([]string{lookup.Reach.Unit.Dir}), address, spell.Quote(cmp.Or(producer, "PATH/OF/UNIT"))))
}

// valueLines gives the config that supplies the unknowns, or "" when some cannot be supplied.
func valueLines(origins eval.OriginList) string {
	entries := map[string][]string{}
	for _, origin := range origins {
		var section, key string
		switch origin.Kind {
		case eval.EnvVariable, eval.BackendEnvVariable:
			section, key = "env", origin.Name
		case eval.Variable:
			section, key = "vars", origin.Name
		case eval.Command, eval.RunFunction, eval.DataSource, eval.Lookup, eval.ModuleOutput:
			section, key = "unknowns", origin.String()
		default:
			return ""
		}
		entries[section] = append(entries[section], spell.Key(key)+` = "VALUE"`)
	}
	lines := "values {\n"
	for _, section := range []string{"env", "vars", "unknowns"} {
		if len(entries[section]) > 0 {
			lines += section + " = { " + strings.Join(entries[section], ", ") + " }\n"
		}
	}
	return formatted(lines + "}")
}

func formatted(lines string) string { return string(hclwrite.Format([]byte(lines))) }
