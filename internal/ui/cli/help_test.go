package cli

import (
	"strings"
	"testing"
)

// The groups of probe also name commands that the program lacks, and leave out completion.
func TestHelpGroupsTheCommands(t *testing.T) {
	const want = `
First:
  convert         echo convert
  state move      echo move
  state check     echo check

Then:
  rollout         echo rollout
  rollout status  echo status

Other commands:
  completion `
	probe(t.Context(), echoCommands, "--help").expect(t, 0, want, "")
}

func TestHelpWrapsProseAndLeavesExamples(t *testing.T) {
	example := "  tfrewire scan" + strings.Repeat(" --env stage", 10) + "\n  tfrewire scan"
	scan := func() *Command {
		command := echoCommand("scan")
		command.Description = "One\nsentence." + strings.Repeat(" More", 20) + "\n\n" + example
		return command
	}
	want := "\nOne sentence." + strings.Repeat(" More", 17) + "\nMore More More\n\n" + example + "\n"
	probe(t.Context(), commandSet{scan}, "scan", "--help").expect(t, 0, want, "")
}
