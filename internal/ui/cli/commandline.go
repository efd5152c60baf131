package cli

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
)

// Without gives the command line less some of its flags.
func (call *Invocation) Without(names ...string) *Invocation {
	rest := *call
	rest.flags = slices.DeleteFunc(slices.Clone(call.flags), func(arg flagArg) bool {
		return slices.Contains(names, arg.name)
	})
	return &rest
}

// WithArguments gives the command line with other positional words.
func (call *Invocation) WithArguments(words ...string) *Invocation {
	other := *call
	other.positional = words
	return &other
}

// With gives the command line with one more flag, in front of the others.
func (call *Invocation) With(name, value string) *Invocation {
	more := *call
	more.flags = append([]flagArg{{name: name, value: value, hasValue: true}}, call.flags...)
	return &more
}

// TopCommand gives the command line without its subcommands: `rollout next` becomes `rollout`.
func (call *Invocation) TopCommand() *Invocation {
	top := *call
	top.route = call.route[:2]
	return &top
}

// Portable spells the command line as anyone could repeat it from the root of their own clone. dir is its DIR from
// that root, and fromRoot respells a path that was typed in the working directory.
func (call *Invocation) Portable(dir string, fromRoot func(name string) string) string {
	command := call.route.command()
	line := call.route.words()
	for _, arg := range call.flags {
		if !arg.hasValue {
			line = append(line, dashed(arg.name))
			continue
		}
		flag := findFlag(command, arg.name)
		value := portableValue(flag, arg.value, fromRoot)
		if takesValue(flag) && !isFlag(value) {
			line = append(line, dashed(arg.name), value)
		} else {
			// Only the equals sign makes --mocks=false and --env=-x one flag each.
			line = append(line, dashed(arg.name)+"="+value)
		}
	}
	switch {
	case len(pathArguments(command)) > 0:
		for _, name := range call.positional {
			line = append(line, portablePath(name, fromRoot))
		}
	case isFlag(dir) || command.Command(dir) != nil:
		// A directory called "status" must not read as the subcommand.
		line = append(line, "./"+dir)
	case dir != ".":
		line = append(line, dir)
	}
	return words.Command(line...)
}

// portablePath keeps a last slash, which says that the path is a directory to go into.
func portablePath(typed string, fromRoot func(string) string) string {
	name := fromRoot(typed)
	if isFlag(name) {
		name = "./" + name
	}
	if strings.HasSuffix(typed, "/") {
		return strings.TrimSuffix(name, "/") + "/"
	}
	return name
}

// urlCredentials is the part of a web address that may hold a token.
var urlCredentials = regexp.MustCompile(`(https?://)[^/@\s]+@`)

func portableValue(flag Flag, value string, fromRoot func(string) string) string {
	equals := strings.LastIndexByte(value, '=')
	switch {
	case strings.HasSuffix(describeFlag(flag).name, "=DIR") && equals >= 0:
		value = value[:equals+1] + fromRoot(value[equals+1:])
	case takesFile(flag):
		value = fromRoot(value)
	}
	return urlCredentials.ReplaceAllString(value, "$1")
}

// Again spells another command with this one's DIR, and with those of its flags that the other takes too.
func (call *Invocation) Again(line ...string) string {
	root := call.route[0]
	command := root
	for _, word := range line {
		command = cmp.Or(command.Command(word), command)
	}
	var flags []string
	for _, arg := range call.flags {
		if findFlag(command, arg.name) != nil {
			flags = append(flags, arg.String())
		}
	}
	return words.Command(slices.Concat([]string{root.Name}, line, flags, call.arguments())...)
}
