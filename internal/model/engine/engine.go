package engine

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

// Engine is the name of a program, or "" where it is not known.
type Engine string

// The engines.
const (
	Terraform Engine = "terraform"
	OpenTofu  Engine = "tofu"
)

// Of gives the engine that a root shows the surest sign of.
func Of(files *tree.Tree, root *module.Module) Engine {
	return cmp.Or(byLockFile(files, root.Dir), byCode(root), byManager(files, root.Dir), byVersion(root))
}

// byLockFile goes by the registry of the providers, which the other engine would rewrite.
func byLockFile(files *tree.Tree, dir string) Engine {
	text := read(files, path.Join(dir, lockFile))
	// OpenTofu can be told to use Terraform's registry, but then still signs the file as its own.
	return oneOf(
		!strings.Contains(text, `"tofu init"`) && strings.Contains(text, `provider "registry.terraform.io/`),
		strings.Contains(text, `"tofu init"`) || strings.Contains(text, `provider "registry.opentofu.org/`))
}

const lockFile = ".terraform.lock.hcl"

func read(files *tree.Tree, name string) string {
	// A file that cannot be read is no sign of anything.
	data, _ := files.Read(name)
	return strings.TrimPrefix(string(data), syntax.BOM)
}

func oneOf(terraform, tofu bool) Engine {
	switch {
	case terraform && !tofu:
		return Terraform
	case tofu && !terraform:
		return OpenTofu
	}
	return ""
}

// byCode finds what only OpenTofu reads.
func byCode(root *module.Module) Engine {
	ownFile := slices.ContainsFunc(root.Files, func(file *module.File) bool {
		return strings.HasSuffix(strings.TrimSuffix(file.Name, ".json"), ".tofu")
	})
	encrypts := slices.ContainsFunc(root.Settings(), func(decl module.Decl) bool {
		return len(syntax.Blocks(decl.Block.Body, "encryption")) > 0
	})
	return oneOf(false, ownFile || encrypts)
}

var (
	terraformTool = regexp.MustCompile(`(?m)^\s*terraform[ \t=]`)
	tofuTool      = regexp.MustCompile(`(?m)^\s*opentofu[ \t=]`)
)

// byManager takes the nearest directory in which a version manager is told of either engine.
func byManager(files *tree.Tree, dir string) Engine {
	for ; ; dir = path.Dir(dir) {
		has := func(name string) bool { return files.Stat(path.Join(dir, name)) == tree.File }
		tools := ""
		for _, name := range []string{".tool-versions", "mise.toml", ".mise.toml"} {
			tools += read(files, path.Join(dir, name)) + "\n"
		}
		terraform := has(".terraform-version") || has(".tfswitchrc") || terraformTool.MatchString(tools)
		tofu := has(".opentofu-version") || tofuTool.MatchString(tools)
		if terraform || tofu || dir == "." {
			return oneOf(terraform, tofu)
		}
	}
}

// byVersion knows that OpenTofu began at 1.6.
func byVersion(root *module.Module) Engine {
	_, old := Below(root, "1.6.0")
	return oneOf(old, false)
}
