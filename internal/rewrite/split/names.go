package split

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// nameWords gives the words of an address that say something: aws_eks_cluster.this has eks and cluster.
func nameWords(address string) []string {
	kind, name, _ := strings.Cut(address, ".")
	_, noun, _ := strings.Cut(kind, "_")
	switch {
	case noun == "" || kind == "terraform_data" || kind == "null_resource":
		return []string{name}
	case slices.Contains([]string{"this", "main", "default"}, name):
		return []string{noun}
	}
	return []string{noun, name}
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9]+`)

// joinWords makes a name in which no word repeats the one before it, as module.vpc.vpc_id would.
func joinWords(parts []string, plural bool) string {
	all := strings.Fields(notInName.ReplaceAllString(strings.Join(parts, " "), " "))
	name := strings.Join(slices.Compact(all), "_")
	if plural && len(all) > 0 && slices.Contains([]string{"id", "arn", "name", "output"}, all[len(all)-1]) {
		name += "s"
	}
	if !syntax.IsIdentifier(name) {
		return "value_" + name
	}
	return name
}

// labelOf gives the label of a dependency block on the unit in dir.
func labelOf(dir string) string { return joinWords([]string{path.Base(dir)}, false) }
