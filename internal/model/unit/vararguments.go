package unit

import "strings"

// VarArgument is a -var among the arguments of a command.
type VarArgument struct {
	Name string
	// Start and End bound the arguments that spell it: one for -var=a=1, and two for -var a=1.
	Start, End int
}

// VarArguments finds each -var in a list of arguments.
func VarArguments(arguments []string) []VarArgument {
	var found []VarArgument
	for i, argument := range arguments {
		flags := parseFlags(arguments[i:min(i+2, len(arguments))])
		if !strings.HasPrefix(argument, "-") || flags[0].name != "var" {
			continue
		}
		name, _, _ := strings.Cut(flags[0].value, "=")
		end := min(i+2, len(arguments))
		if strings.Contains(argument, "=") {
			end = i + 1
		}
		found = append(found, VarArgument{Name: name, Start: i, End: end})
	}
	return found
}
