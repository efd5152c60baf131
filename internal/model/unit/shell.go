package unit

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// command is one simple command of a hook. Nothing is expanded in it.
type command struct {
	words []string
	// outputs are the files that its output is sent to.
	outputs []string
	// piped is the command whose output it reads, or nil.
	piped *command
}

// shellToken is a comment, an operator, or a word with its quotes.
var shellToken = regexp.MustCompile(`#[^\n]*|\d?>[>|]?&?|&&|\|\||<<?|[;&|()\n]|` +
	`(?:\$\{[^}]*\}|\$\([^)]*\)|"(?:[^"\\]|\\.)*"|'[^'\n]*'|\\.|[^\s;&|()<>"'])+`)

// parseShell splits a script into commands. It follows no control flow, so it lists all that may run.
func parseShell(script string) []*command {
	current := &command{}
	commands := []*command{current}
	redirected := false
	for _, token := range shellToken.FindAllString(strings.ReplaceAll(script, "\\\n", " "), -1) {
		switch {
		case token[0] == '#' || token == "<":
		case strings.HasPrefix(strings.TrimLeft(token, "0123456789"), ">"):
			redirected = true
		case redirected:
			current.outputs = append(current.outputs, unquote.Replace(token))
			redirected = false
		case token == "|":
			current = &command{piped: current}
			commands = append(commands, current)
		case strings.ContainsAny(token[:1], ";&|()\n"):
			current = &command{}
			commands = append(commands, current)
		default:
			current.words = append(current.words, withoutQuotes(token))
		}
	}
	return commands
}

// withoutQuotes keeps the inner quotes of a word that is quoted whole, since it may be a script itself.
func withoutQuotes(word string) string {
	if len(word) > 1 && word[0] == '\'' && strings.Index(word[1:], "'") == len(word)-2 {
		return word[1 : len(word)-1]
	}
	return unquote.Replace(word)
}

// preambles come before the name of a program, and do not change what it does.
var preambles = []string{"if", "then", "elif", "else", "do", "while", "!", "{", "env", "exec", "sudo", "command", "time"}

// program gives the last name of the program, and its arguments.
func (c *command) program() (string, []string) {
	for i, word := range c.words {
		if !slices.Contains(preambles, word) && !strings.Contains(word, "=") {
			return path.Base(word), c.words[i+1:]
		}
	}
	return "", nil
}

// operands gives the arguments that are no options.
func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}

// optionValue gives the value of the first of these options, written as "-o FILE" or "--output=FILE", or "".
func optionValue(args []string, options ...string) string {
	for i, arg := range args {
		option, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(options, option):
		case joined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}
