//go:build e2e

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// completeIn holds, for each shell, a script that prints what it offers for the line in $LINE.
var completeIn = map[string][]string{
	"bash": {"--norc", "-c", `source <(tfrewire completion bash)
		read -ra COMP_WORDS <<<"${LINE/=/ = }"
		[[ $LINE == *' ' ]] && COMP_WORDS+=('')
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_tfrewire
		echo "${COMPREPLY[@]}"`},
	"fish": {"--no-config", "-c", `tfrewire completion fish | source; complete -C "$LINE"`},
	// zsh completes only in its line editor, so this one types into a terminal.
	"zsh": {"-f", "-c", `zmodload zsh/zpty
		zpty shell zsh -f -i
		zpty -w shell 'autoload compinit; compinit -u -D; source <(tfrewire completion zsh); echo REA""DY'
		zpty -r shell out '*READY*'
		zpty -w shell "$LINE"$'\t\C-a'"echo "$'\C-e'" E''ND"
		zpty -r shell out '*END*'
		zpty -d shell
		print -r -- "${${(f)out}[-1]}"`},
}

func TestCompletionInRealShells(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", filepath.Join(dir, programName), ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for shell, args := range completeIn {
		for line, want := range map[string]string{"tfrewire compl": "completion", "tfrewire completion z": "zsh", "tfrewire completion bash --he": "--help"} {
			cmd := exec.CommandContext(t.Context(), shell, args...)
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "HOME=" + dir, "TERM=vt100", "LINE=" + line}
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
				t.Errorf("%s completes %q without %q: %v\n%s", shell, line, want, err, out)
			}
		}
	}
}
