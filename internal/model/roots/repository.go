package roots

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/module"
	"github.com/tfrewire/tfrewire/internal/model/unit"
)

// repository finds the files that may hold settings for roots. It is safe for concurrent use.
type repository struct {
	loader *module.Loader
	files  *tree.Tree
	// dirs are the roots.
	dirs []string

	settings memo.Map[string, []string]
}

// maxDepth is how far below a directory its settings are looked for, as in tfvars/backends/dev/backend.hcl.
const maxDepth = 3

var (
	// exampleEndings mark a file that is to be copied to its name without them.
	exampleEndings = []string{".example", ".sample", ".dist", ".template"}

	isVarFile     = regexp.MustCompile(`\.tfvars(\.json)?$`).MatchString
	mayBeBackend  = regexp.MustCompile(`\.(tfbackend|backend|hcl|conf|config|cfg)$`).MatchString
	isOtherHCL    = regexp.MustCompile(`^terragrunt\.|\.((tf|tofu)test|tfmock|pkr\w*|nomad|tm)\.hcl$`).MatchString
	isForTryingIt = regexp.MustCompile(`(^|[._-])(examples?|samples?|templates?)([._-]|$)`).MatchString
	// A directory called test is left in, where it lies among environments: env/test/backend.tfvars.
	isUnrelatedDir = regexp.MustCompile(`^(tests?|testdata|fixtures|docs?|node_modules|vendor|spec)$`).MatchString
)

// withoutExample gives the name that an example is to be copied to, or the name itself.
func withoutExample(name string) string {
	if ending := path.Ext(name); slices.Contains(exampleEndings, ending) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// exampleOf gives the example that a missing file is to be copied from, or "".
func (r *repository) exampleOf(file string) string {
	for _, ending := range exampleEndings {
		if r.files.Stat(file) == tree.Missing && r.files.Stat(file+ending) == tree.File {
			return file + ending
		}
	}
	return ""
}

// settingsIn lists the files that may be backend files or var files, in base and in the directories below it that
// belong to no root, unit or module. Those that git ignores count, since var files often are.
func (r *repository) settingsIn(base string) []string {
	return r.settings.Get(base, func() []string { return r.settingsBelow(base, 0) })
}

func (r *repository) settingsBelow(dir string, depth int) []string {
	var found []string
	for _, entry := range r.files.List(dir) {
		file, name := path.Join(dir, entry.Name), withoutExample(entry.Name)
		switch {
		case strings.HasPrefix(name, ".") || isForTryingIt(name) || isOtherHCL(name):
		case entry.Kind == tree.Dir || entry.Kind == tree.Link && r.files.Stat(file) == tree.Dir:
			if depth < maxDepth && r.mayHoldSettings(file, depth) {
				found = append(found, r.settingsBelow(file, depth+1)...)
			}
		case unit.LoadsUnasked(name) && r.hasCode(dir):
		case name != entry.Name && r.files.Stat(path.Join(dir, name)) == tree.File:
			// The example has been copied.
		case isVarFile(name) || mayBeBackend(name):
			found = append(found, file)
		}
	}
	return found
}

func (r *repository) mayHoldSettings(dir string, depth int) bool {
	name := path.Base(dir)
	holdsRoot := slices.ContainsFunc(r.dirs, func(root string) bool { return tree.Within(dir, root) })
	if holdsRoot || depth == 0 && isUnrelatedDir(name) || r.files.Foreign(dir) {
		return false
	}
	// config/ may have a variables.tf that the roots link to.
	return !r.hasCode(dir) && name != "modules" || depth == 0 && isCommonWord(name)
}

func (r *repository) hasCode(dir string) bool {
	return slices.ContainsFunc(r.files.List(dir), func(entry tree.Entry) bool { return syntax.IsTerraform(entry.Name) })
}

// occupied reports whether a directory is a unit or a module.
func (r *repository) occupied(dir string) bool {
	return r.hasCode(dir) || unit.FileIn(r.files, dir) != ""
}
