package unit

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
)

var (
	copiers = []string{"cp", "ln", "mv", "rsync", "install", "scp"}
	// printers give their arguments, and filters their input with at most some values filled in.
	printers = []string{"echo", "printf"}
	filters  = []string{"cat", "sed", "envsubst", "tee", "grep", "tr"}
)

// writes finds the files that a command writes.
func (h *hookReader) writes(c *command, script string) {
	program, args := c.program()
	targets := slices.Clone(c.outputs)
	switch {
	case slices.Contains(copiers, program):
		h.copies(args, script)
	case slices.Contains(printers, program):
	case program == "tee":
		targets = append(targets, operands(args)...)
	// aws s3 cp s3://bucket/prod.auto.tfvars .
	case slices.Contains(args, "cp"):
		h.copies(args[slices.Index(args, "cp")+1:], script)
	// sed -i s/A/B/ main.tf changes code by what the command itself says.
	case program == "sed" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") }):
		for _, file := range operands(args) {
			h.write(file, []string{strings.Join(args, " ")})
		}
	default:
		targets = append(targets, optionValue(args, "-o", "-O", "-out", "--out", "--output", "--output-file"))
	}
	for _, target := range targets {
		if target != "" {
			h.write(target, h.printed(c, script))
		}
	}
}

// printed gives the texts that a command's output is made from, or nil where they are not known.
func (h *hookReader) printed(c *command, script string) []string {
	program, args := c.program()
	own := strings.Join(args, " ")
	switch {
	case slices.Contains(printers, program):
		// echo "$SECRETS" may print anything, and echo "token = $TOKEN" only a value.
		if !strings.ContainsAny(own, "={") || strings.HasPrefix(own, "$") {
			return nil
		}
		return []string{own}
	case !slices.Contains(filters, program):
		return nil
	case slices.Contains(args, "<<"):
		return []string{script}
	case c.piped != nil:
		return h.printed(c.piped, script)
	}
	var texts []string
	for _, arg := range operands(args) {
		texts = append(texts, h.unit.texts(h.files(arg))...)
	}
	return texts
}

var mentionsCode = regexp.MustCompile(`\.(tf|tofu|tfvars)\b`)

// copies reads the arguments of cp or its kin.
func (h *hookReader) copies(args []string, script string) {
	sources, target := operands(args), optionValue(args, "-t", "--target-directory")
	if target == "" && len(sources) > 1 {
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	target = cmp.Or(target, ".")
	for _, from := range sources {
		if strings.HasSuffix(from, "/") || strings.HasSuffix(from, "/.") {
			from = strings.TrimSuffix(from, ".") + "*"
		}
		files := h.files(from)
		if h.kindOf(target) != 0 {
			h.write(target, h.unit.texts(files))
			continue
		}
		for _, file := range files {
			h.write(path.Join(target, path.Base(file)), h.unit.texts([]string{file}))
		}
		// A name that is wholly computed counts only where the script has to do with such files: cp "$file" .
		name := path.Base(wildcards(from))
		switch {
		case len(files) > 0:
		case name == "*" && (mentionsCode.MatchString(script) || !eval.KnownText(path.Base(from))):
			h.write(path.Join(target, "*.tf"), nil)
		default:
			h.write(path.Join(target, name), nil)
		}
	}
}

// kindOf says what Terraform makes of a file of this name.
func (h *hookReader) kindOf(name string) doubt.Kind {
	name = path.Base(wildcards(name))
	named := slices.ContainsFunc(parseFlags(h.unit.Arguments("plan", "apply")), func(given flag) bool {
		return strings.HasSuffix(given.name, "var-file") && path.Base(wildcards(given.value)) == name
	})
	switch {
	case syntax.IsTerraform(name):
		return doubt.Code
	case LoadsUnasked(name) || named && name != "*" || name == "*.tfvars":
		return doubt.Variables
	}
	return 0
}

// write records a file that the hook writes, from these texts. With none, its content is not known.
func (h *hookReader) write(target string, texts []string) {
	if strings.HasSuffix(target, ".terraform/environment") {
		h.selectWorkspace()
	}
	kind, name := h.kindOf(target), path.Base(wildcards(target))
	dir, lands := h.landing(path.Dir(target))
	if kind == 0 || kind == doubt.Code && !lands {
		return
	}
	if len(texts) == 0 {
		// A copy from an earlier run shows what the file holds.
		texts = h.unit.texts(h.files(target))
	}
	found := h.newDoubt("writes " + name)
	found.Remedy = "Write the file with a generate block instead."
	found.Hides, found.File, found.Blind = kind, name, len(texts) == 0
	if found.Blind {
		found.Remedy = "Put a copy of that file in " + h.unit.Dir + ", where git may ignore it, and run again."
	}
	for _, text := range texts {
		if kind == doubt.Code {
			found.AddCode(text)
		} else {
			found.AddVarFile(name, text)
		}
	}
	if kind == doubt.Code {
		found.Module = dir
	}
	h.found = append(h.found, found)
}

// landing gives the module that a file joins when the hook writes it in dir. It reports false for a place such as
// /tmp, which Terraform does not read.
func (h *hookReader) landing(dir string) (string, bool) {
	files := h.unit.loader.Tree
	if !tree.IsAbs(dir) && eval.KnownText(dir) && dir[0] != '$' {
		dir = path.Join(h.hook.WorkingDir, dir)
	}
	switch {
	case strings.HasPrefix(dir, "~") || strings.HasPrefix(dir, "$HOME"):
		return "", false
	case wildcards(dir) != dir:
		return h.moduleDir, true
	case !tree.IsAbs(dir):
		return path.Join(h.moduleDir, dir), true
	}
	dir = files.Join(".", dir)
	if tree.Within(h.unit.Dir, dir) {
		// The unit's files are copied over the module's.
		return path.Join(h.moduleDir, tree.Rel(h.unit.Dir, dir)), true
	}
	return dir, !tree.Outside(dir)
}

// files lists the files of the repository that a word of the hook may name.
func (h *hookReader) files(word string) []string {
	files := h.unit.loader.Tree
	dirs := []string{h.unit.Dir, h.moduleDir}
	if h.hook.WorkingDir != "" && eval.KnownText(h.hook.WorkingDir) {
		dirs = []string{files.Join(h.unit.Dir, h.hook.WorkingDir)}
	}
	pattern := wildcards(word)
	// "$(dirname "$0")/provider.tf" and "$ROOT/shared/provider.tf" start at a directory that a script has worked out.
	if rest, computed := strings.CutPrefix(pattern, "*/"); computed {
		pattern = rest
		dirs = slices.Concat(dirs, h.scriptDirs, []string{"."})
	}
	return h.unit.matching(pattern, dirs...)
}
