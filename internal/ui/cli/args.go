package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/base/words"
)

// Invocation is a command line, understood.
type Invocation struct {
	route         route
	flags         []flagArg
	positional    []string
	help, version bool
}

// flagArg is one flag as it was typed.
type flagArg struct {
	name, value string
	hasValue    bool
}

// String spells the flag as one word.
func (arg flagArg) String() string {
	if arg.hasValue {
		return dashed(arg.name) + "=" + arg.value
	}
	return dashed(arg.name)
}

// parseArgs accepts flags anywhere, and gives them all to the last command named.
func parseArgs(root *Command, args []string) (*Invocation, error) {
	call := readArgs(root, args)
	if call.help || call.version {
		return call, call.checkCommand()
	}
	for _, check := range []func() error{call.checkCommand, call.checkFlags, call.checkArguments} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func readArgs(root *Command, args []string) *Invocation {
	call := &Invocation{route: route{root}, help: len(args) == 0}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		sub := call.route.command().Command(word)
		isRequest := word == "help" || word == "version"
		switch {
		case word == "--":
			call.positional = append(call.positional, args...)
			return call
		case isFlag(word):
			args = call.readFlag(word, args)
		case len(call.positional) == 0 && sub != nil:
			call.route = call.route.down(sub)
		case len(call.route) == 1 && isRequest:
			// `help convert` is `--help convert`. In `convert help`, the word is a directory.
			call.readFlag("--"+word, nil)
		default:
			call.positional = append(call.positional, word)
		}
	}
	return call
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func parseFlag(word string) (arg flagArg) {
	arg.name, arg.value, arg.hasValue = strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	return arg
}

// readFlag gives the words that are left after the flag and its value.
func (call *Invocation) readFlag(word string, rest []string) []string {
	arg := parseFlag(word)
	flag := call.route.flagBelow(arg.name)
	shortVersion := word == "-v" && len(call.route) == 1
	asksVersion := word == "--version" || word == "-version" || shortVersion
	switch {
	case word == "--help" || word == "-help" || word == "-h":
		call.help = true
		return rest
	case flag == nil && asksVersion:
		call.version = true
		return rest
	}
	// In `--env --dry-run`, the forgotten value must not swallow the next flag.
	needsValue := flag != nil && takesValue(flag) && !arg.hasValue
	if needsValue && len(rest) > 0 && !looksLikeFlag(rest[0]) {
		arg.value = rest[0]
		arg.hasValue = true
		rest = rest[1:]
	}
	call.flags = append(call.flags, arg)
	return rest
}

// looksLikeFlag lets a negative number be a value.
func looksLikeFlag(word string) bool {
	return isFlag(word) && (word[1] < '0' || word[1] > '9')
}

func (call *Invocation) checkCommand() error {
	command := call.route.command()
	names := commandNames(command)
	switch {
	case command.Action != nil:
		return nil
	case len(call.positional) > 0:
		typed := call.positional[0]
		return call.route.misuse("Unknown command",
			"%s has no command %q.%s", call.route, typed, suggestion(typed, names))
	case !call.help && !call.version:
		return call.route.misuse("Missing command", "%s needs one of: %s.", call.route, strings.Join(names, ", "))
	}
	return nil
}

func (call *Invocation) checkFlags() error {
	command := call.route.command()
	for i, arg := range call.flags {
		flag, typed := findFlag(command, arg.name), dashed(arg.name)
		switch {
		case flag == nil:
			return call.route.misuse("Unknown flag", "%s has no flag %s.%s", call.route, typed,
				suggestion(typed, flagNames(command)))
		case takesValue(flag) && !arg.hasValue:
			return call.route.misuse("Missing value",
				"%s needs a value. Write %s=VALUE if it starts with a dash.", typed, typed)
		}
		arg.name = flag.Names()[0]
		call.flags[i] = arg
		if !repeatable(flag) && slices.ContainsFunc(call.flags[:i], arg.contradicts) {
			return call.route.misuse("Repeated flag", "%s takes one value here, and was given two.", typed)
		}
	}
	return call.checkRequired()
}

func (arg flagArg) contradicts(other flagArg) bool { return arg.name == other.name && arg != other }

func repeatable(flag Flag) bool {
	if _, generic := flag.(*GenericFlag); generic {
		return takesValue(flag)
	}
	slice, ok := flag.(urfave.DocGenerationSliceFlag)
	return ok && slice.IsSliceFlag()
}

func required(flag Flag) bool {
	marked, ok := flag.(urfave.RequiredFlag)
	return ok && marked.IsRequired()
}

func (call *Invocation) checkRequired() error {
	for _, flag := range call.route.command().Flags {
		name := flag.Names()[0]
		if required(flag) && !slices.ContainsFunc(call.flags, func(arg flagArg) bool { return arg.name == name }) {
			return call.route.misuse("Missing flag", "%s needs %s.", call.route, dashed(name))
		}
	}
	return nil
}

func (call *Invocation) checkArguments() error {
	switch wanted := pathArguments(call.route.command()); {
	case len(wanted) > 0 && len(call.positional) != len(wanted):
		return call.route.misuse("Wrong number of arguments", "%s takes %s, and was given %s.",
			call.route, strings.Join(wanted, " and "), words.Count(len(call.positional), "argument"))
	case len(wanted) == 0 && len(call.positional) > 1:
		return call.route.misuse("Too many arguments",
			"%s takes one argument at most, and was given %q and %q.",
			call.route, call.positional[0], call.positional[1])
	case slices.Contains(call.positional, ""):
		return call.route.misuse("Empty argument", "The argument is empty, perhaps from a variable that is not set.")
	}
	return nil
}

// pathArguments names the paths that a command requires in the place of DIR, such as FROM and TO.
func pathArguments(command *Command) []string {
	if choiceList.MatchString(command.ArgsUsage) || strings.HasPrefix(command.ArgsUsage, "[") {
		return nil
	}
	return strings.Fields(command.ArgsUsage)
}

// ordered spells the invocation so that urfave/cli can read it in only one way.
func (call *Invocation) ordered() []string {
	words := call.route.words()
	for _, arg := range call.flags {
		words = append(words, arg.String())
	}
	return slices.Concat(words, []string{"--"}, call.arguments())
}

// arguments gives the positional words, with ./ before one that would read as a subcommand.
func (call *Invocation) arguments() []string {
	var words []string
	for _, word := range call.positional {
		if call.route.command().Command(word) != nil {
			word = "./" + word
		}
		words = append(words, word)
	}
	return words
}
