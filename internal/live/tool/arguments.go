package tool

import (
	"regexp"
	"slices"
	"strings"
)

// divertingFlags make a command do less than tfrewire asks of it, or something else: two plans that -target
// narrows agree about all that they leave out. Each says whether its value may follow as the next word.
var divertingFlags = map[string]bool{
	// plan
	"target": true, "target-file": true, "exclude": true, "exclude-file": true, "replace": true, "invoke": true,
	"out": true, "generate-config-out": true, "destroy": false, "refresh-only": false,
	// init
	"from-module": true, "backend": false, "get": false, "migrate-state": false, "force-copy": false,
	// output, show and state
	"state": true, "raw": false, "json": false, "force": false,
}

// shellWord is one word of TF_CLI_ARGS, with its quotes.
var shellWord = regexp.MustCompile(`(?s)(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\S)+`)

// undiverted takes the diverting flags out of TF_CLI_ARGS and each TF_CLI_ARGS_command. The others, such as -var
// and -backend-config, are part of how the user's units run.
func (e environ) undiverted() environ {
	env := slices.Clone(e)
	for i, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(strings.ToUpper(name), "TF_CLI_ARGS") {
			env[i] = name + "=" + withoutDivertingFlags(value)
		}
	}
	return env
}

func withoutDivertingFlags(arguments string) string {
	var kept []string
	words := shellWord.FindAllString(arguments, -1)
	for i := 0; i < len(words); i++ {
		flag, isFlag := strings.CutPrefix(strings.Trim(words[i], `"'`), "-")
		name, _, hasValue := strings.Cut(strings.TrimPrefix(flag, "-"), "=")
		takesValue, diverts := divertingFlags[name]
		switch {
		case !isFlag || !diverts:
			kept = append(kept, words[i])
		case takesValue && !hasValue:
			// -target aws_vpc.main
			i++
		}
	}
	return strings.Join(kept, " ")
}
