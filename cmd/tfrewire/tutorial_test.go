package main

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestTheTutorialMeetsTheCommandsInTheOrderOfTheHelp(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	var met []string
	for _, run := range regexp.MustCompile(`(?m)^\$ tfrewire (\w+)`).FindAllStringSubmatch(string(page), -1) {
		if !slices.Contains(met, run[1]) {
			met = append(met, run[1])
		}
	}
	var listed []string
	for _, group := range groups {
		for _, command := range group.Commands {
			if slices.Contains(met, command) {
				listed = append(listed, command)
			}
		}
	}
	if len(met) == 0 || !slices.Equal(met, listed) {
		t.Errorf("the tutorial runs %v, and the help lists %v", met, listed)
	}
}
