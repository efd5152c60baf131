package unit

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
)

// Hook is a before_hook or an after_hook that is in force.
type Hook struct {
	Label             string
	Commands, Execute []string
	// WorkingDir is "" where the hook runs in Terraform's own directory.
	WorkingDir string
	Block      *hclsyntax.Block
}

// Hooks evaluates the unit's hooks. That leaves no trace in the unit.
func (u *Unit) Hooks() []Hook {
	if u.Own == nil || !slices.ContainsFunc(u.Own.Layers(), func(c *Config) bool { return c.File.MayMention("_hook") }) {
		return nil
	}
	var hooks []Hook
	for _, layer := range u.scratch(u.Own).Layers() {
		for _, terraform := range syntax.Blocks(layer.File.Body(), "terraform") {
			for _, block := range terraform.Body.Blocks {
				if block.Type != "before_hook" && block.Type != "after_hook" {
					continue
				}
				// A hook in the unit takes the place of the one of that name in an include.
				hooks = slices.DeleteFunc(hooks, func(earlier Hook) bool {
					return earlier.Label == syntax.Label(block) && earlier.Block.Type == block.Type
				})
				if !layer.Attribute(block.Body, "if").RawEquals(cty.False) {
					hooks = append(hooks, layer.hook(block))
				}
			}
		}
	}
	return hooks
}

// scratch gives a copy of one of the unit's files, in which evaluation records no reads, needs or problems.
func (u *Unit) scratch(c *Config) *Config {
	return c.Moved(u.loader, func(name string) string { return name })
}

func (c *Config) hook(block *hclsyntax.Block) Hook {
	return Hook{
		Label:      syntax.Label(block),
		Commands:   eval.Texts(c.Attribute(block.Body, "commands")),
		Execute:    eval.Texts(c.Attribute(block.Body, "execute")),
		WorkingDir: c.text(block.Body, "working_dir"),
		Block:      block,
	}
}

// WorkspaceHook gives the doubt of a hook that selects a workspace, itself or through a script, or nil. moduleDir is
// the module that the unit runs, in which a script may lie.
func (u *Unit) WorkspaceHook(moduleDir string) *doubt.Doubt {
	for _, found := range u.hookDoubts(moduleDir) {
		if found.Has(doubt.Workspace) {
			return &found
		}
	}
	return nil
}

// hookDoubts lists what the hooks are seen to do to Terraform's run. A program that is not known to write code or
// variables, such as a linter, is taken at its word.
func (u *Unit) hookDoubts(moduleDir string) []doubt.Doubt {
	var found []doubt.Doubt
	for _, hook := range u.Hooks() {
		reader := &hookReader{unit: u, hook: hook, moduleDir: moduleDir, opened: map[string]bool{}}
		reader.command(&command{words: hook.Execute}, strings.Join(hook.Execute, " "))
		found = append(found, reader.found...)
	}
	return found
}

// hookReader follows one hook through the scripts of the repository that it runs.
type hookReader struct {
	unit      *Unit
	hook      Hook
	moduleDir string
	// opened holds the scripts that were read, and scriptDirs their directories.
	opened     map[string]bool
	scriptDirs []string
	found      []doubt.Doubt
}

var (
	shells       = []string{"sh", "bash", "zsh", "dash", "ksh", "source", "."}
	interpreters = []string{"python", "python3", "node", "ruby", "perl", "pwsh", "powershell"}
	// inlineScript is the option of a shell that is followed by a script: -c, or -ec.
	inlineScript = regexp.MustCompile(`^-[a-z]*c$`)
)

// command reads one command. script is the text that it is a part of.
func (h *hookReader) command(c *command, script string) {
	program, args := c.program()
	inline := slices.IndexFunc(args, inlineScript.MatchString)
	switch {
	case program == "":
	case selectsWorkspace(program, args):
		h.selectWorkspace()
	case slices.Contains(shells, program) && inline >= 0 && inline+1 < len(args):
		h.shell(args[inline+1])
	case slices.Contains(interpreters, program) && inline >= 0:
		h.foreign(strings.Join(args, " "))
	case slices.Contains(shells, program) || slices.Contains(interpreters, program):
		if scripts := operands(args); len(scripts) > 0 {
			h.open(scripts[0])
		}
	case program == "make":
		h.open(path.Join(optionValue(args, "-C"), "Makefile"))
	case strings.Contains(c.words[len(c.words)-len(args)-1], "/"):
		h.open(c.words[len(c.words)-len(args)-1])
	}
	h.writes(c, script)
}

// selectsWorkspace takes any program for Terraform, since a wrapper or a variable often stands for it.
func selectsWorkspace(program string, args []string) bool {
	at := slices.Index(args, "workspace")
	if at < 0 || at+1 == len(args) || slices.Contains(printers, program) {
		return false
	}
	return args[at+1] == "select" || args[at+1] == "new"
}

func (h *hookReader) selectWorkspace() {
	selects := h.newDoubt("selects a workspace")
	selects.Hides = doubt.Workspace
	selects.Remedy = "Set TF_WORKSPACE in the env_vars of an extra_arguments block instead."
	h.found = append(h.found, selects)
}

func (h *hookReader) newDoubt(does string) doubt.Doubt {
	return doubt.Doubt{
		Range:  h.hook.Block.DefRange(),
		Cause:  fmt.Sprintf("The hook %q %s", h.hook.Label, does),
		Unit:   h.unit.Dir,
		Module: h.moduleDir,
	}
}

func (h *hookReader) shell(script string) {
	for _, c := range parseShell(script) {
		h.command(c, script)
	}
}

// open reads a script, if the repository holds it.
func (h *hookReader) open(name string) {
	for _, file := range h.files(name) {
		src, err := h.unit.loader.Tree.Read(file)
		if err != nil || h.opened[file] {
			continue
		}
		h.opened[file] = true
		h.scriptDirs = append(h.scriptDirs, path.Dir(file))
		text := strings.ReplaceAll(string(src), "\r", "")
		if isShell(file, text) {
			h.shell(text)
		} else {
			h.foreign(text)
		}
	}
}

func isShell(file, text string) bool {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		return strings.Contains(first, "sh")
	}
	return slices.Contains([]string{"", ".sh", ".bash"}, path.Ext(file))
}

var (
	foreignWorkspace = regexp.MustCompile(`\bworkspace["', ]+(select|new)\b`)
	foreignWrite     = regexp.MustCompile(`(?i)["'][wa][bt+]?["']|write_?(text|file)|copy|symlink|(set|add)-content`)
	foreignFile      = regexp.MustCompile(`["'/]([\w.-]+\.(tf|tofu|tfvars)(\.json)?)["']`)
)

// foreign reads a program in another language, of which only the strings can be told:
//
//	open("network.auto.tfvars", "w").write(render())
func (h *hookReader) foreign(text string) {
	if foreignWorkspace.MatchString(text) {
		h.selectWorkspace()
	}
	if foreignWrite.MatchString(text) {
		for _, match := range foreignFile.FindAllStringSubmatch(text, -1) {
			h.write(match[1], nil)
		}
	}
}
