package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/git"
	"github.com/tfrewire/tfrewire/internal/term"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// incidentalFlags say where a result goes, and not what it is.
var incidentalFlags = []string{flagDryRun, flagBranch, flagNoSwitch, flagNoCommit, "format"}

// urlCredentials is the part of a web address that may hold a token.
var urlCredentials = regexp.MustCompile(`(https?://)[^/@\s]+@`)

// commandLine spells this run as anyone could repeat it from the root of their own clone.
func commandLine(c *cli.Context, checkout *git.Checkout) string {
	return invocationOf(c).spell(checkout)
}

func (call *invocation) spell(checkout *git.Checkout) string {
	words := call.route.words()
	for _, arg := range call.flags {
		if slices.Contains(incidentalFlags, arg.name) {
			continue
		}
		flag := findFlag(call.route.command(), arg.name)
		switch value := portableValue(flag, arg.value, checkout); {
		case !arg.hasValue:
			words = append(words, dashed(arg.name))
		case takesValue(flag) && !isFlag(value):
			words = append(words, dashed(arg.name), value)
		default:
			words = append(words, dashed(arg.name)+"="+value)
		}
	}
	if dir := checkout.Dir; isFlag(dir) || call.route.command().Command(dir) != nil {
		words = append(words, "./"+dir)
	} else if dir != "." {
		words = append(words, dir)
	}
	return term.Command(words...)
}

func portableValue(flag cli.Flag, value string, checkout *git.Checkout) string {
	switch name, cut := describeFlag(flag).name, strings.LastIndexByte(value, '='); {
	case strings.HasSuffix(name, "=DIR") && cut >= 0:
		value = value[:cut+1] + fromRoot(checkout, value[cut+1:])
	case takesFile(flag) || strings.HasSuffix(name, " FILE"):
		value = fromRoot(checkout, value)
	}
	return urlCredentials.ReplaceAllString(value, "$1")
}

// fromRoot respells a path that was typed in the working directory.
func fromRoot(checkout *git.Checkout, name string) string {
	abs, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(abs))
	if err != nil {
		return name
	}
	return tree.Rel(checkout.Root, filepath.Join(dir, filepath.Base(abs)))
}

// again spells another command with this run's DIR, and those of its flags that the other takes too.
func again(c *cli.Context) func(words ...string) string {
	return func(words ...string) string {
		command := registered.root()
		for _, word := range words {
			command = cmp.Or(command.Command(word), command)
		}
		for _, arg := range invocationOf(c).flags {
			switch {
			case findFlag(command, arg.name) == nil || arg.name == flagDetails || arg.name == flagFormat:
			case arg.hasValue:
				words = append(words, dashed(arg.name)+"="+arg.value)
			default:
				words = append(words, dashed(arg.name))
			}
		}
		return term.Command(slices.Concat([]string{program}, words, c.Args().Slice())...)
	}
}
