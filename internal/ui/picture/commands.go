package picture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// Request is how a page was asked for.
type Request struct {
	// Title names the repository.
	Title string
	// Dir starts at the repository's root, and is "." for all of it.
	Dir string
	workspace.Selection
	// OtherFlags names the other flags that were given, and on which the verdicts depend.
	OtherFlags []string
}

// IsScoped reports whether only a part of the repository was asked for.
func (r Request) IsScoped() bool { return len(r.scope()) > 0 }

// scope gives the arguments that choose the same units, for a command that runs at the repository's root.
func (r Request) scope() []string {
	arguments := slices.Concat(repeated("--env", r.Environments), repeated("--only", r.Only))
	if r.Dir != "." {
		arguments = append(arguments, dirArgument(r.Dir))
	}
	return arguments
}

// commands are the dry runs that the page offers: for its whole scope, and by the directory of an environment or unit.
type commands struct {
	Scope        []string            `json:"scope"`
	Environments map[string][]string `json:"environments"`
	Units        map[string][]string `json:"units"`
}

// commandsFor keeps the commands to the request's scope. whole has the plain roots that adopt must not take.
func (p *Picture) commandsFor(request Request, whole *Picture) commands {
	offered := commands{Environments: map[string][]string{}, Units: map[string][]string{}}
	hasWork := map[string]bool{}
	for _, row := range p.Lookups {
		if row.Status == convert.Convertible || row.Status == convert.Unused {
			hasWork[row.Unit] = true
		}
	}
	offer := func(units []Unit, adoptArguments, convertArguments []string) []string {
		lines := []string{}
		if slices.ContainsFunc(units, func(u Unit) bool { return u.State == Plain }) {
			lines = append(lines, dryRun("adopt", adoptArguments))
		}
		if slices.ContainsFunc(units, func(u Unit) bool { return hasWork[u.Dir] }) {
			lines = append(lines, dryRun("convert", convertArguments))
		}
		return lines
	}

	byEnvironment := map[string][]Unit{}
	for _, u := range p.Units {
		byEnvironment[u.Environment] = append(byEnvironment[u.Environment], u)
		if lines := offer([]Unit{u}, onlyThese(u.Dir), []string{dirArgument(u.Dir)}); len(lines) > 0 {
			offered.Units[u.Dir] = lines
		}
	}
	for environment, units := range byEnvironment {
		narrowed := request
		// A glob may start at an environment, so with another --env it could match other units, or none.
		if len(request.Only) == 0 && environment != "" {
			narrowed.Environments = []string{environment}
		}
		offered.Environments[environment] = offer(units, whole.onlyPlain(units), narrowed.scope())
	}
	var adoptArguments []string
	if request.IsScoped() {
		adoptArguments = whole.onlyPlain(p.Units)
	}
	offered.Scope = offer(p.Units, adoptArguments, request.scope())
	return offered
}

// onlyPlain gives the arguments that limit adopt, which has no --env, to the plain roots among the units.
func (p *Picture) onlyPlain(units []Unit) []string {
	var dirs []string
	for _, u := range units {
		if u.State == Plain {
			dirs = append(dirs, u.Dir)
		}
	}
	if len(dirs) < 2 {
		return onlyThese(dirs...)
	}
	top := dirs[0]
	for top != "." && slices.ContainsFunc(dirs, func(dir string) bool { return !tree.Within(top, dir) }) {
		top = path.Dir(top)
	}
	// live/dev/** stands for live/dev/app and live/dev/vpc, unless it would take another root with them.
	takesAnother := slices.ContainsFunc(p.Units, func(u Unit) bool {
		isBelow := tree.Within(top, u.Dir) || tree.Within(top, cmp.Or(u.Module, u.Dir))
		return u.State == Plain && isBelow && !slices.Contains(dirs, u.Dir)
	})
	if top == "." || takesAnother {
		return onlyThese(dirs...)
	}
	return []string{"--only", globEscaper.Replace(top) + "/**"}
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func onlyThese(dirs ...string) []string {
	globs := make([]string, len(dirs))
	for i, dir := range dirs {
		globs[i] = globEscaper.Replace(dir)
	}
	return repeated("--only", globs)
}

func repeated(flag string, values []string) []string {
	var arguments []string
	for _, value := range values {
		if strings.HasPrefix(value, "-") {
			// Only the equals sign keeps -x from reading as the next flag.
			arguments = append(arguments, flag+"="+value)
		} else {
			arguments = append(arguments, flag, value)
		}
	}
	return arguments
}

// dirArgument keeps a directory called -x from reading as a flag.
func dirArgument(dir string) string {
	if strings.HasPrefix(dir, "-") {
		return "./" + dir
	}
	return dir
}

func dryRun(verb string, arguments []string) string {
	return words.Command(slices.Concat([]string{"tfrewire", verb}, arguments, []string{"--dry-run"})...)
}
