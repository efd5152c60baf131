package cli

import (
	"slices"
	"strings"
)

// Group is some of a program's commands, by name, which the help lists under one title.
type Group struct {
	Title    string
	Commands []string
}

// otherCommands is the title of the commands that no group names.
const otherCommands = "Other commands"

// section is a table of the help, with its title.
type section struct {
	title string
	rows  []row
}

// rank is a command's place in the help.
func (p Program) rank(command string) int {
	var order []string
	for _, group := range p.Groups {
		order = append(order, group.Commands...)
	}
	if place := slices.Index(order, command); place >= 0 {
		return place
	}
	return len(order)
}

func (p Program) groupTitle(command string) string {
	for _, group := range p.Groups {
		if slices.Contains(group.Commands, command) {
			return group.Title
		}
	}
	return otherCommands
}

// commandSections lists the commands below r. Only the program's own list is divided into groups.
func (p Program) commandSections(r route) []section {
	if len(r) > 1 {
		return []section{{"Commands", r.commandRows()}}
	}
	var sections []section
	for _, listed := range r.commandRows() {
		// "state move" is in the group of "state".
		command, _, _ := strings.Cut(listed.name, " ")
		title := p.groupTitle(command)
		if len(sections) == 0 || sections[len(sections)-1].title != title {
			sections = append(sections, section{title: title})
		}
		last := &sections[len(sections)-1]
		last.rows = append(last.rows, listed)
	}
	return sections
}
