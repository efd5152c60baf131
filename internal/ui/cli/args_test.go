package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v2"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

func TestFlagsWorkAnywhere(t *testing.T) {
	for line, want := range map[string]string{
		"convert":                                    `convert . false [] text 0`,
		"convert dir --preview":                      `convert dir true [] text 0`,
		"convert -preview dir --format=json":         `convert dir true [] json 0`,
		"--format json --preview convert dir":        `convert dir true [] json 0`,
		"convert --env {a,b} dir -e c --env=d=e":     `convert dir false ["{a,b}" "c" "d=e"] text 0`,
		"convert --preview=false --jobs -1 --env=-x": `convert . false ["-x"] text -1`,
		"--env convert convert convert":              `convert convert false ["convert"] text 0`,
		"convert h":                                  `convert h false [] text 0`,
		"convert help --preview":                     `convert help true [] text 0`,
		"convert --preview -- --help":                `convert --help true [] text 0`,
		"convert -":                                  `convert - false [] text 0`,
		"state check dir --preview":                  `check dir true [] text 0`,
		"--env a state --env b move . --to x":        `move . false ["a" "b"] text 0`,
		"rollout dir --preview":                      `rollout dir true [] text 0`,
		"rollout --preview status":                   `status . true [] text 0`,
		"rollout -- status":                          `rollout ./status false [] text 0`,
	} {
		t.Run(line, func(t *testing.T) {
			probe(t.Context(), echoCommands, strings.Fields(line)...).expect(t, 0, "RAN "+want+"\n", "")
		})
	}
	probe(t.Context(), echoCommands, "convert", "--env", " a b ").expect(t, 0, `[" a b "]`, "")
}

func TestMisuseRunsNothing(t *testing.T) {
	for line, want := range map[string]string{
		"convert . --previw":                  "has no flag --previw. Did you mean --preview?",
		"--to x convert":                      "tfrewire convert has no flag --to.",
		"convert . ---preview":                "Unknown flag",
		"convert a b":                         `was given "a" and "b"`,
		"convert . -- --preview":              "Too many arguments",
		"convert --env --preview":             "--env needs a value",
		"convert . --env":                     "--env needs a value",
		"convert --jobs many":                 `invalid value "many"`,
		"convert --preview=maybe":             "Invalid flag value",
		"convert --format json --format text": "--format takes one value",
		"convert --preview --preview=false":   "Repeated flag",
		"convret":                             "Did you mean convert?",
		"convret --help":                      "Unknown command",
		"state":                               "needs one of: move, check.",
		"state dir":                           `tfrewire state has no command "dir".`,
		"state move":                          "tfrewire state move needs --to.",
	} {
		t.Run(line, func(t *testing.T) {
			probe(t.Context(), echoCommands, strings.Fields(line)...).expect(t, 1, "", want)
		})
	}
	probe(t.Context(), echoCommands, "convert", "").expect(t, 1, "", "Empty argument")
}

func TestHelpRunsNothing(t *testing.T) {
	for line, want := range map[string]string{
		"":                       "Usage: tfrewire COMMAND",
		"help":                   "Usage: tfrewire COMMAND",
		"convert . --help":       "Usage: tfrewire convert [flags] [DIR]\n\nLong help.\n\n  tfrewire convert\n",
		"convert --env -h":       "--env, -e E         the environment E (repeatable)\n  --format text|json  print text|json (default: text)\n",
		"help state move":        "Usage: tfrewire state move --to VALUE [flags] [DIR]",
		"state --help":           "  move   echo move\n",
		"rollout a b --x -h":     "Usage: tfrewire rollout [COMMAND] [flags] [DIR]",
		"--version":              "tfrewire ",
		"convert . --version":    "tfrewire ",
		"completion bash --help": "Usage: tfrewire completion bash|zsh|fish",
	} {
		t.Run(line, func(t *testing.T) {
			got := probe(t.Context(), echoCommands, strings.Fields(line)...)
			if got.expect(t, 0, want, ""); strings.Contains(got.stdout, "RAN") {
				t.Errorf("the command ran:\n%s", got.stdout)
			}
		})
	}
	if got := probe(t.Context(), echoCommands, "--version").stdout; got != "tfrewire v1.2.3\n" {
		t.Errorf("the version is %q", got)
	}
}

func TestErrorsBecomeExitCodes(t *testing.T) {
	refusal := diag.Errorf("x", "Refused", "Do this.").In("a\x1b[2J\n.tf", 3)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, c := range []struct {
		err    error
		code   int
		stderr string
	}{
		{nil, 0, ""},
		{fmt.Errorf("kept: %w", ErrNeedsPerson), 2, ""},
		{errors.New("plain\nmore"), 1, "Error: plain\n\nmore\n"},
		{urfave.Exit("from a library", 7), 1, "Error: from a library\n"},
		{refusal, 1, "Error: Refused\n\n  on a\\x1b[2J\\n.tf line 3\n\nDo this.\n"},
		{fmt.Errorf("stage: %w", refusal), 1, "Error: stage: Refused\n"},
		{fmt.Errorf("stage: %w", diag.List{refusal, refusal}), 1, "Error: stage: Refused\n"},
		{errors.Join(errors.New("first"), diag.List{refusal}), 1, "Error: first\n\nError: Refused\n"},
		{fmt.Errorf("%w, and then %w", errors.New("one"), errors.New("two")), 1, "Error: one, and then two\n"},
		{fmt.Errorf("reading: %w", context.Canceled), 1, "Error: Interrupted\n"},
	} {
		failing := func() *Command { return &Command{Name: "x", Action: func(*Context) error { return c.err }} }
		probe(cancelled, commandSet{failing}, "x").expect(t, c.code, "", c.stderr)
	}
}
