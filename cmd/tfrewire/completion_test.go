package main

import (
	"strings"
	"testing"
)

func TestCompletionScripts(t *testing.T) {
	for shell := range strings.SplitSeq(shellChoices, "|") {
		probe(t.Context(), registered, "completion", shell).expect(t, 0, " __complete ", "")
	}
}

func TestAnUnknownShellIsMisuse(t *testing.T) {
	probe(t.Context(), registered, "completion").expect(t, 1, "", "Name one of bash, zsh, fish.")
	probe(t.Context(), registered, "completion", "csh").expect(t, 1, "", "Unknown shell")
}
