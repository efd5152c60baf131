package workcopy

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
)

var knownBlock = regexp.MustCompile(`archive_file|local_(sensitive_)?file|helm_release|template_dir|\bexternal"`)

func mayHoldBlock(file *module.File) bool {
	// A plain search is many times quicker than the pattern, and settles most files.
	mentions := func(word string) bool { return bytes.Contains(file.Src, []byte(word)) }
	return slices.ContainsFunc([]string{"_file", "helm_release", "template_dir", `external"`}, mentions) &&
		knownBlock.Match(file.Src)
}

// readBlocks looks at the resources and data sources whose use of files is known.
func (s *Survey) readBlocks(in *module.Instance) {
	if !slices.ContainsFunc(in.Module.Files, mayHoldBlock) {
		return
	}
	resources := in.Module.Resources()
	for _, address := range slices.Sorted(maps.Keys(resources)) {
		item := resources[address]
		block := item.Decls[0].Block
		switch syntax.Label(block) {
		case "archive_file":
			for _, each := range instancesOf(in, block) {
				s.readArchive(in, each, address, item)
			}
		case "local_file", "local_sensitive_file":
			for _, each := range instancesOf(in, block) {
				s.readLocalFile(eval.Text(in.Eval(item.Expr("filename"), each)), address, item)
			}
		case "helm_release", "template_dir":
			s.readArguments(in, address, item)
		case "external":
			s.warnOfCommand(item.Range())
		}
	}
}

// readLocalFile notes the file of a local_file. The resource is made again wherever its file is missing.
func (s *Survey) readLocalFile(name, address string, item *module.Item) {
	s.read(name, item.Range())
	if _, affected := s.locate(name, item.Range()); affected && !strings.HasPrefix(address, "data.") {
		s.warn(item.Range(), "%s will write its file into .terragrunt-cache, and not into the checkout.", address)
	}
}

// packedArguments are those with which well-known modules and resources take a directory, to list or hash all of it.
var packedArguments = []string{"source_path", "source_dir", "source_directory", "base_dir"}

// readArguments looks for the directories that are handed to a provider, or to a module of another repository.
func (s *Survey) readArguments(in *module.Instance, address string, item *module.Item) {
	decl := item.Decls[0]
	// terraform-aws-modules/lambda takes patterns = ["!.*\\.terragrunt-.*"].
	shielded := strings.Contains(decl.File.Text(decl.Block.Range()), "terragrunt-")
	for _, attr := range syntax.Attributes(decl.Block.Body) {
		if attr.Name == "source" || !pathName.MatchString(attr.Name) {
			continue
		}
		for _, dir := range s.directoriesIn(in, decl.Block, attr) {
			s.add(dir)
			s.addHiddenIfAny(dir)
			cause := fmt.Sprintf("%s is given the directory %s, where Terragrunt's copy has manifests whose names "+
				"start with .terragrunt-.", address, dir.path)
			if shielded || !slices.Contains(packedArguments, attr.Name) {
				s.warn(attr.SrcRange, "%s", cause)
				continue
			}
			s.faults = append(s.faults, fault(ListsFiles, attr.SrcRange,
				"Have the block leave out those names, by its patterns or excludes.", "%s", cause))
		}
	}
}

// directoriesIn lists the directories of the tree that an argument names.
func (s *Survey) directoriesIn(in *module.Instance, block *hclsyntax.Block, attr *hclsyntax.Attribute) []read {
	var dirs []read
	for _, each := range instancesOf(in, block) {
		for _, text := range eval.StringsIn(in.Eval(attr.Expr, each)) {
			r, affected := s.locate(text, attr.SrcRange)
			if affected && eval.KnownText(text) && s.files.Stat(r.path) == tree.Dir {
				dirs = append(dirs, r)
			}
		}
	}
	return dirs
}

// Unseen is the code of the warnings.
const Unseen = "runs-in-copy"

func (s *Survey) warn(where hcl.Range, format string, args ...any) {
	warning := diag.Warnf(Unseen, "Terragrunt runs this in a copy",
		"%s Run tfrewire verify before you merge.", fmt.Sprintf(format, args...))
	s.Warnings = append(s.Warnings, warning.At(where))
}

func (s *Survey) warnOfCommand(where hcl.Range) {
	s.warn(where, "The command will run in .terragrunt-cache. The paths that the code names are copied there, but "+
		"not those that only a script names.")
}

// warnOfPath is for a path of which not even the start is known.
func (s *Survey) warnOfPath(text string, where hcl.Range) {
	origins := eval.Origins(eval.Strings(text))
	// pathexpand leads to the home directory. An attribute such as output_path is looked at where it is set.
	origins = slices.DeleteFunc(slices.Clone(origins), func(origin eval.Origin) bool {
		return origin.Kind != eval.Variable && origin.Kind != eval.Lookup
	})
	if known, _ := eval.Split(text); known[0] == "" && len(origins) > 0 {
		s.warn(where, "The path depends on %s, which is not known offline. If it is relative, and leads to a hidden "+
			"file or above the // of the source, the file will be missing.", origins)
	}
}
