package main

import (
	"embed"
	"strings"

	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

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
				return cli.Misuse(c, "Unknown shell", "Name one of %s.", strings.ReplaceAll(shellChoices, "|", ", "))
			}
			_, err = c.App.Writer.Write(script)
			return err
		},
	}
}
