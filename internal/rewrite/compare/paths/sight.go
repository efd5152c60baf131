package paths

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// Sight is whether a move can change what a command prints. Nothing is run to find out.
type Sight uint8

// The sights, from the safest.
const (
	// Blind commands print the same anywhere: run_cmd("aws", "sts", "get-caller-identity").
	Blind Sight = iota
	// Unclear ones run a program that is not known: run_cmd("make", "key").
	Unclear
	// Seeing ones ask where they run, or print a path that moves: run_cmd("sh", "-c", "basename $(pwd)").
	Seeing
)

var (
	// blindPrograms do not tell their directory, whatever their arguments.
	blindPrograms = strings.Fields(`aws gcloud gsutil az oci doctl aliyun vault op consul kubectl gh curl dig sops pass
		whoami id hostname uname date printenv openssl uuidgen cat head tail cut tr sed awk grep sort uniq wc jq yq
		base64 md5sum sha1sum sha256sum shasum cd test [ [[ true false set exit return read shift sleep mkdir
		fi done esac for`)
	// printers hand on their arguments.
	printers = []string{"echo", "printf", "basename", "dirname"}
	shells   = []string{"sh", "bash", "dash", "zsh"}

	asksWhere = regexp.MustCompile(`(?i)\b(pwd|getcwd|cwd|show-prefix|show-cdup|full-name|get-location)\b`)
	// blindGit matches the arguments with which git speaks of the whole repository.
	blindGit = regexp.MustCompile(`^(-C \S+ )?(config|remote|branch|describe|symbolic-ref|tag|` +
		`rev-parse( (--show-toplevel|--abbrev-ref|--short(=\d+)?|--verify|--absolute-git-dir|HEAD))+ *(\d?>.*)?$)`)
	shellScript = regexp.MustCompile(`^#!.*\b(ba|da|z)?sh\b`)
	// inert matches the comments of a script, and what it puts in single quotes.
	inert = regexp.MustCompile(`(?m)(^|\s)#.*$|'[^'\n]*'|\\\n|>&\d`)
	// simpleCommand gives the program of each command of a script, and the rest of the command.
	simpleCommand = regexp.MustCompile("(?:^|[|;&\n`(])[ \t]*" +
		"(?:(?:if|then|else|elif|do|while|!|\\{|export|local|readonly|exec|\\w+=[^\\s`(;]*)[ \t]+)*" +
		"([^\\s|;&`()]*)([^|;&\n`()]*)")
)

// SightOf judges the command behind a symbol, which Terragrunt runs in dir.
func (m *Move) SightOf(output, dir string) Sight {
	origin, words, _ := eval.Leaf(output)
	if origin.Kind != eval.Command || len(words) == 0 {
		return Blind
	}
	run := command{move: m, dir: dir, namesMoved: m.namesMoved(words)}
	switch {
	case !m.Moves(dir) && !run.namesMoved:
		return Blind
	case asksWhere.MatchString(strings.ReplaceAll(strings.Join(words, " "), m.Root(), "")):
		return Seeing
	}
	return run.program(words[0], words[1:])
}

// namesMoved reports whether a command's words hold the path of something that moves.
func (m *Move) namesMoved(words []string) bool {
	return slices.ContainsFunc(word.FindAllString(strings.Join(words, " "), -1), func(name string) bool {
		return strings.HasPrefix(name, m.Root()) && m.Moves(m.Before.Join(".", name))
	})
}

// commandDecides reports whether a path passes through a command that may print something else after the move.
func (c Matcher) commandDecides(text string) bool {
	limit := Seeing
	if c.Kind == UnitPath {
		limit = Unclear // It chooses a producer.
	}
	return c.at.Dir != "" && slices.ContainsFunc(eval.Leaves(text, eval.Command), func(output string) bool {
		return c.move.SightOf(output, c.at.Dir) >= limit
	})
}

// command is one call of run_cmd.
type command struct {
	move       *Move
	dir        string
	namesMoved bool
	// inFile is set inside a script's file. The scripts that it calls are not followed.
	inFile bool
}

func (c command) program(name string, args []string) Sight {
	base := path.Base(name)
	inRepository := strings.HasPrefix(name, c.move.Root()) || strings.Contains(name, "/") && !tree.IsAbs(name)
	switch {
	case inRepository:
		return c.file(name)
	case slices.Contains(blindPrograms, base), base == "git" && blindGit.MatchString(strings.Join(args, " ")):
		return Blind
	case base == "realpath" || base == "readlink":
		// A path that climbs is absolute by now, and any other starts where the command runs.
		if c.namesMoved || len(args) == 0 || !tree.IsAbs(args[len(args)-1]) {
			return Seeing
		}
		return Blind
	case slices.Contains(printers, base) && c.namesMoved:
		return Seeing
	case slices.Contains(printers, base):
		return Blind
	case slices.Contains(shells, base):
		return c.shell(args)
	}
	return Unclear
}

// shell judges sh -c SCRIPT, or sh FILE.
func (c command) shell(args []string) Sight {
	for i, arg := range args {
		switch {
		case !strings.HasPrefix(arg, "-"):
			return c.file(arg)
		case strings.HasSuffix(arg, "c") && !strings.HasPrefix(arg, "--") && i+1 < len(args):
			return c.script(args[i+1])
		}
	}
	return Unclear
}

func (c command) file(name string) Sight {
	name = c.move.Before.Join(c.dir, name)
	src, err := c.move.Before.Read(name)
	if err != nil || c.inFile {
		return Unclear
	}
	text := strings.ReplaceAll(string(src), "\r", "")
	code := inert.ReplaceAllString(text, " ")
	switch {
	case asksWhere.MatchString(code):
		return Seeing
	case !shellScript.MatchString(text) && path.Ext(name) != ".sh", strings.Contains(code, ".."):
		// No repair reaches the ../env.yaml of a script.
		return Unclear
	}
	c.inFile = true
	c.namesMoved = c.namesMoved || c.move.Moves(name) && ownPath.MatchString(code)
	return c.script(text)
}

var ownPath = regexp.MustCompile(`\$\{?0|BASH_SOURCE`)

func (c command) script(text string) Sight {
	sight := Blind
	for _, match := range simpleCommand.FindAllStringSubmatch(inert.ReplaceAllString(text, " "), -1) {
		name := strings.Trim(match[1], `"`)
		if name != "" && !strings.Contains(name, "=") {
			sight = max(sight, c.program(name, strings.Fields(match[2])))
		}
	}
	return sight
}
