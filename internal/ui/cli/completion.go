package cli

import (
	"io"
	"regexp"
	"strings"
)

// completeWord asks for completions. The scripts put it first, so that no command can run, as one
// does under urfave/cli's own completion.
const completeWord = "__complete"

// What the shell should offer from the disk, besides the words that we give it.
const (
	offerNothing = "none"
	offerDirs    = "dirs"
	offerFiles   = "files"
)

// printCompletions answers for the last of words: a line for the disk, then "WORD\tMEANING" lines.
func printCompletions(out io.Writer, root *Command, words []string) error {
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

func completions(call *Invocation, before []string, current string) (disk string, offers []row) {
	// --format=j
	if name, _, hasValue := strings.Cut(current, "="); hasValue && isFlag(name) {
		return valueCompletions(call.route.flagBelow(parseFlag(name).name), name+"=")
	}
	// --for
	if strings.HasPrefix(current, "-") {
		return offerNothing, flagCompletions(call.route)
	}
	// --format j
	if len(before) > 0 && isFlag(before[len(before)-1]) {
		last := parseFlag(before[len(before)-1])
		if flag := call.route.flagBelow(last.name); !last.hasValue && takesValue(flag) {
			return valueCompletions(flag, "")
		}
	}
	if len(call.positional) > 0 {
		return offerNothing, nil
	}
	command := call.route.command()
	for _, sub := range command.VisibleCommands() {
		offers = append(offers, row{sub.Name, sub.Usage})
	}
	offers = append(offers, choices(command.ArgsUsage, "")...)
	if command.Action == nil || choiceList.MatchString(command.ArgsUsage) {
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

func valueCompletions(flag Flag, prefix string) (disk string, offers []row) {
	switch {
	case flag == nil:
		return offerNothing, nil
	case takesFile(flag):
		return offerFiles, nil
	}
	described := describeFlag(flag)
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
