package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// invocation is a command line, understood. urfave/cli stops reading flags at the first argument,
// so left to itself it would run `convert . --dry-run` for real.
type invocation struct {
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

// parseArgs accepts flags anywhere, and gives them all to the last command named.
func parseArgs(root *cli.Command, args []string) (*invocation, error) {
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

func readArgs(root *cli.Command, args []string) *invocation {
	call := &invocation{route: route{root}, help: len(args) == 0}
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch sub := call.route.command().Command(word); {
		case word == "--":
			call.positional, args = append(call.positional, args...), nil
		case isFlag(word):
			args = call.readFlag(word, args)
		case len(call.positional) == 0 && sub != nil:
			call.route = call.route.down(sub)
		case len(call.route) == 1 && (word == "help" || word == "version"):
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
func (call *invocation) readFlag(word string, rest []string) []string {
	arg := parseFlag(word)
	flag := call.route.flagBelow(arg.name)
	switch {
	case word == "--help" || word == "-help" || word == "-h":
		call.help = true
		return rest
	case flag == nil && (word == "--version" || word == "-version" || word == "-v" && len(call.route) == 1):
		call.version = true
		return rest
	// A forgotten value must not swallow --dry-run.
	case flag != nil && takesValue(flag) && !arg.hasValue && len(rest) > 0 && !looksLikeFlag(rest[0]):
		arg.value, arg.hasValue, rest = rest[0], true, rest[1:]
	}
	call.flags = append(call.flags, arg)
	return rest
}

// looksLikeFlag lets a negative number be a value.
func looksLikeFlag(word string) bool {
	return isFlag(word) && (word[1] < '0' || word[1] > '9')
}

func (call *invocation) checkCommand() error {
	command := call.route.command()
	switch names := commandNames(command); {
	case command.Action != nil:
		return nil
	case len(call.positional) > 0:
		return call.route.misuse("Unknown command", "%s has no command %q.%s", call.route, call.positional[0], suggestion(call.positional[0], names))
	case !call.help && !call.version:
		return call.route.misuse("Missing command", "%s needs one of: %s.", call.route, strings.Join(names, ", "))
	}
	return nil
}

func (call *invocation) checkFlags() error {
	command := call.route.command()
	for i, arg := range call.flags {
		flag, typed := findFlag(command, arg.name), dashed(arg.name)
		switch {
		case flag == nil:
			return call.route.misuse("Unknown flag", "%s has no flag %s.%s", call.route, typed, suggestion(typed, flagNames(command)))
		case takesValue(flag) && !arg.hasValue:
			return call.route.misuse("Missing value", "%s needs a value. Write %s=VALUE if it starts with a dash.", typed, typed)
		}
		arg.name = flag.Names()[0]
		if call.flags[i] = arg; !repeatable(flag) && slices.ContainsFunc(call.flags[:i], arg.contradicts) {
			return call.route.misuse("Repeated flag", "%s takes one value here, and was given two.", typed)
		}
	}
	return call.checkRequired()
}

func (arg flagArg) contradicts(other flagArg) bool { return arg.name == other.name && arg != other }

func repeatable(flag cli.Flag) bool {
	_, generic := flag.(*cli.GenericFlag)
	slice, ok := flag.(cli.DocGenerationSliceFlag)
	return generic && takesValue(flag) || ok && slice.IsSliceFlag()
}

func required(flag cli.Flag) bool {
	marked, ok := flag.(cli.RequiredFlag)
	return ok && marked.IsRequired()
}

func (call *invocation) checkRequired() error {
	for _, flag := range call.route.command().Flags {
		name := flag.Names()[0]
		if required(flag) && !slices.ContainsFunc(call.flags, func(arg flagArg) bool { return arg.name == name }) {
			return call.route.misuse("Missing flag", "%s needs %s.", call.route, dashed(name))
		}
	}
	return nil
}

func (call *invocation) checkArguments() error {
	switch {
	case len(call.positional) > 1:
		return call.route.misuse("Too many arguments", "%s takes one argument at most, and was given %q and %q.", call.route, call.positional[0], call.positional[1])
	case slices.Contains(call.positional, ""):
		return call.route.misuse("Empty argument", "The argument is empty, perhaps from a variable that is not set.")
	}
	return nil
}

// ordered spells the invocation so that urfave/cli can read it in only one way.
func (call *invocation) ordered() []string {
	words := call.route.words()
	for _, arg := range call.flags {
		if word := dashed(arg.name); arg.hasValue {
			words = append(words, word+"="+arg.value)
		} else {
			words = append(words, word)
		}
	}
	words = append(words, "--")
	for _, word := range call.positional {
		if call.route.command().Command(word) != nil {
			word = "./" + word
		}
		words = append(words, word)
	}
	return words
}
