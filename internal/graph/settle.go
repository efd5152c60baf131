package graph

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfrewire/tfrewire/internal/config"
	"github.com/tfrewire/tfrewire/internal/edit"
	"github.com/tfrewire/tfrewire/internal/module"
)

// KeepLines gives the config that accepts a block as it is.
func KeepLines(site config.Site) string {
	return fmt.Sprintf("keep %s %s {\n  reason = \"WHY\"\n}", edit.Quote(config.AnyRef(site.Module)), edit.Quote(site.Block))
}

func producerLines(lookup *Lookup, producer string) string {
	site := lookup.Reach.Site()
	address := ""
	if lookup.Each.Repeat != module.Single || lookup.Reach.Instance.Parent != nil {
		address = "address = " + edit.Quote(lookup.Address()) + "\n"
	}
	return formatted(fmt.Sprintf("lookup %s %s {\nunits = %s\n%sproducer = %s\n}", edit.Quote(config.AnyRef(site.Module)), edit.Quote(site.Block),
		edit.List([]string{lookup.Reach.Unit.Dir}), address, edit.Quote(cmp.Or(producer, "PATH/OF/UNIT"))))
}

var (
	environmentOrigin = regexp.MustCompile(`^get_env\("(.*)"\)$`)
	settableOrigin    = regexp.MustCompile(`^(data\.|module\.|get_\w+\(\)$|run_cmd\()`)
)

// valueLines gives the config that supplies the unknowns, or "" when some cannot be supplied.
func valueLines(origins []string) string {
	entries := map[string][]string{}
	for _, origin := range origins {
		section, key := "unknowns", origin
		if match := environmentOrigin.FindStringSubmatch(origin); match != nil {
			section, key = "env", match[1]
		} else if name, ok := strings.CutPrefix(origin, "var."); ok {
			section, key = "vars", name
		} else if !settableOrigin.MatchString(origin) {
			return ""
		}
		entries[section] = append(entries[section], edit.Key(key)+` = "VALUE"`)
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
