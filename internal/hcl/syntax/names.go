package syntax

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var terraformExtensions = []string{".tf", ".tf.json", ".tofu", ".tofu.json"}

// IsTerraform reports whether Terraform or OpenTofu loads a file of this name.
func IsTerraform(name string) bool { return Stem(name) != name && !strings.HasPrefix(name, ".") }

// Stem gives a name without an extension of Terraform's or OpenTofu's.
func Stem(name string) string {
	for _, extension := range terraformExtensions {
		if stem, ok := strings.CutSuffix(name, extension); ok {
			return stem
		}
	}
	return name
}

// ProviderName gives the NAME or NAME.ALIAS that a provider block configures.
func ProviderName(block *hclsyntax.Block) string {
	return strings.TrimSuffix(Label(block)+"."+LiteralAttribute(block.Body, "alias"), ".")
}
