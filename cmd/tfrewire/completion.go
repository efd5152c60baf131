package main

import (
	"embed"
	"io"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"
)

// completeWord asks for completions. The scripts put it first, so that no command can run, as one
// does under urfave/cli's own completion.
const completeWord = "__complete"

const shellChoices = "bash|zsh|fish"

//go:embed completions
var completionScripts embed.FS

var _ = register(completionCommand)

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a completion script for a shell",
		ArgsUsage: shellChoices,
		Description: `Completing never runs a command. Add the line for your shell to its start-up file:

  source <(tfrewire completion bash)
  source <(tfrewire completion zsh)
  tfrewire completion fish | source`,
		Action: func(c *cli.Context) error {
			script, err := completionScripts.ReadFile("completions/" + c.Args().First())
			if err != nil {
				return invocationOf(c).route.misuse("Unknown shell", "Name one of %s.", strings.ReplaceAll(shellChoices, "|", ", "))
			}
			_, err = c.App.Writer.Write(script)
			return err
		},
	}
}

// What the shell should offer from the disk, besides the words that we give it.
const (
	offerNothing = "none"
	offerDirs    = "dirs"
	offerFiles   = "files"
)

// printCompletions answers for the last of words: a line for the disk, then "WORD\tMEANING" lines.
func printCompletions(out io.Writer, root *cli.Command, words []string) error {
	current := ""
	if len(words) > 0 {
		words, current = words[:len(words)-1], words[len(words)-1]
	}
	text, offers := completions(readArgs(root, words), words, current)
	for _, offer := range offers {
		if strings.HasPrefix(offer.name, current) {
			text += "\n" + strings.TrimSuffix(offer.name+"\t"+offer.meaning, "\t")
		}
	}
	_, err := io.WriteString(out, text+"\n")
	return err
}

func completions(call *invocation, before []string, current string) (disk string, offers []row) {
	command := call.route.command()
	if name, _, hasValue := strings.Cut(current, "="); hasValue && isFlag(name) {
		return valueCompletions(call.route.flagBelow(parseFlag(name).name), name+"=")
	}
	if strings.HasPrefix(current, "-") {
		return offerNothing, flagCompletions(call.route)
	}
	if len(before) > 0 && isFlag(before[len(before)-1]) {
		if last := parseFlag(before[len(before)-1]); !last.hasValue && takesValue(call.route.flagBelow(last.name)) {
			return valueCompletions(call.route.flagBelow(last.name), "")
		}
	}
	if len(call.positional) > 0 {
		return offerNothing, nil
	}
	for _, sub := range command.VisibleCommands() {
		offers = append(offers, row{sub.Name, sub.Usage})
	}
	if offers = append(offers, choices(command.ArgsUsage, "")...); command.Action == nil || choiceList.MatchString(command.ArgsUsage) {
		return offerNothing, offers
	}
	return offerDirs, offers
}

func flagCompletions(r route) []row {
	offers := []row{{"--help", "show help"}}
	if len(r) == 1 {
		offers = append(offers, row{"--version", "show the version"})
	}
	for _, flag := range r.command().VisibleFlags() {
		offers = append(offers, row{dashed(flag.Names()[0]), describeFlag(flag).meaning})
	}
	return offers
}

func valueCompletions(flag cli.Flag, prefix string) (disk string, offers []row) {
	if flag == nil {
		return offerNothing, nil
	}
	described := describeFlag(flag)
	if takesFile(flag) || strings.HasSuffix(described.name, " FILE") {
		return offerFiles, nil
	}
	return offerNothing, choices(described.name+" "+described.meaning, prefix)
}

// choiceList is how a usage lists the values that it accepts: text|json.
var choiceList = regexp.MustCompile(`[a-z]+(\|[a-z]+)+`)

func choices(usage, prefix string) (offers []row) {
	for _, choice := range strings.FieldsFunc(choiceList.FindString(usage), func(r rune) bool { return r == '|' }) {
		offers = append(offers, row{name: prefix + choice})
	}
	return offers
}
