package picture

import (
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
		if lines := offer([]Unit{u}, onlyThese(u), []string{dirArgument(u.Dir)}); len(lines) > 0 {
			offered.Units[u.Dir] = lines
		}
	}
	for environment, units := range byEnvironment {
		narrowed := request
		narrowed.Environments = []string{environment}
		convertArguments := narrowed.scope()
		// With another --env, a glob that starts at an environment could match other units. And --env . takes all.
		if len(request.Only) > 0 || !whole.isAloneIn(environment) {
			withWork := slices.DeleteFunc(slices.Clone(units), func(u Unit) bool { return !hasWork[u.Dir] })
			convertArguments = onlyThese(withWork...)
		}
		offered.Environments[environment] = offer(units, whole.onlyPlain(units), convertArguments)
	}
	var adoptArguments []string
	if request.IsScoped() {
		adoptArguments = whole.onlyPlain(p.Units)
	}
	offered.Scope = offer(p.Units, adoptArguments, request.scope())
	return offered
}

// isAloneIn reports whether an environment has a directory, and no unit of another lies in it.
func (p *Picture) isAloneIn(environment string) bool {
	return environment != "" && !slices.ContainsFunc(p.Units, func(u Unit) bool {
		return u.inScope() && u.Environment != environment && tree.Within(environment, u.Dir)
	})
}

// onlyPlain gives the arguments that limit adopt, which has no --env, to the plain roots among the units.
func (p *Picture) onlyPlain(units []Unit) []string {
	plain := slices.DeleteFunc(slices.Clone(units), func(u Unit) bool { return u.State != Plain })
	if len(plain) < 2 {
		return onlyThese(plain...)
	}
	top := plain[0].Dir
	for top != "." && slices.ContainsFunc(plain, func(u Unit) bool { return !tree.Within(top, u.Dir) }) {
		top = path.Dir(top)
	}
	// live/dev/** stands for live/dev/app and live/dev/vpc, unless it would take another root with them.
	takesAnother := slices.ContainsFunc(p.Units, func(u Unit) bool {
		isBelow := tree.Within(top, u.Dir) || tree.Within(top, u.Module)
		return u.State == Plain && isBelow && !slices.Contains(plain, u)
	})
	if top == "." || takesAnother {
		return onlyThese(plain...)
	}
	return []string{"--only", globEscaper.Replace(top) + "/**"}
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func onlyThese(units ...Unit) []string {
	globs := make([]string, len(units))
	for i, u := range units {
		globs[i] = globEscaper.Replace(u.Dir)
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
