//go:build unix

package e2e

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

// impostor stands in for tfrewire. It previews faithfully whatever its function `change` commits.
const impostor = `#!/bin/sh
set -e
commit() { git add -A && git commit -qm "$1"; }
name() { sed "s/name = .*/name = \"$1\" }/" app/terragrunt.hcl >new && mv new app/terragrunt.hcl; }
note() { echo "# $1" >>app/main.tf && commit "$1"; }
change() { note first; note second; }
convert() { [ "$(git branch --show-current)" != main ] || { git switch -qc work && change; }; }
preview() { git clone -q . ../preview && cd ../preview && convert && git diff main && rm -rf ../preview; }
FAULT
case "$*" in
  *--dry-run*) preview ;;
  scan*) echo '{"lookups": [{"status": "kept", "reason": "no-unit"}]}' ;;
  *) convert ;;
esac
`

// writeImpostor gives the path of an impostor in which fault redefines some functions.
func writeImpostor(t *testing.T, fault string) string {
	t.Helper()
	dir := fixture.Plain(t, fixture.Files{"tfrewire": strings.Replace(impostor, "FAULT", fault, 1)})
	return dir.Path("tfrewire")
}

// twoMains has two files of one name, of which only one is formatted.
const twoMains = `
-- app/terragrunt.hcl --
-- app/main.tf --
variable "name" {
  type = string
}
-- attic/main.tf --
variable   "old" {
  type = string
}
-- ../modules/main.tf --
-- +later/web/terragrunt.hcl --
inputs = {}
`

func offlineImpostor(t *testing.T, steps, fault string) *runner {
	t.Helper()
	s := sandbox.Offline(t, fixture.Text(t, steps+twoMains))
	s.Program = writeImpostor(t, fault)
	return &runner{Sandbox: s}
}

func TestOfflineRunnerCatchesFaults(t *testing.T) {
	t.Parallel()
	const (
		refuses = `preview() { exit 1; }; `
		untidy  = `untidy() { echo 'locals   {}' >>$1; }; `
	)
	for _, test := range []struct{ name, fault, want string }{
		{"no fault", ``, ""},
		{"moves an untidy file", `change() { git mv attic cellar; commit Move; }`, ""},
		{"untidies", untidy + `change() { untidy app/main.tf; commit Edit; }`, "app/main.tf is not formatted"},
		{
			"untidies what it moves",
			untidy + `change() { git mv app web; untidy web/main.tf; commit Move; }`,
			"web/main.tf is not formatted",
		},
		{"adds an untidy file", untidy + `change() { untidy main.tf; commit Add; }`, ": main.tf is not formatted"},
		{
			"breaks a file midway",
			`change() { echo "}" >>attic/main.tf; commit Break; git revert --no-edit HEAD >&2; }`,
			`"Break": attic/main.tf does not parse`,
		},
		{"refusal leaves a directory", refuses + `convert() { mkdir new; exit 1; }`, `changed ["directory new"]`},
		{
			"refusal tags the modules",
			refuses + `convert() { git -C ../modules tag v2; exit 1; }`,
			`a refusal changed ["../modules: ref refs/tags/v2"]`,
		},
		{"no such command", refuses + `convert() { echo Unknown command >&2; exit 1; }`, "Unknown command"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			r := offlineImpostor(t, "try: convert", test.fault)
			requireError(t, r.doAll(r.Case.Steps), test.want)
		})
	}
}

// requireError requires an error that holds want, or none where that is empty.
func requireError(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case err == nil && want != "":
		t.Errorf("got no error, want %s", want)
	case err != nil && want == "":
		t.Error(err)
	case err != nil:
		requireText(t, err.Error(), want)
	}
}

func TestASecondCopyMustEndAsTheFirst(t *testing.T) {
	t.Parallel()
	first := offlineImpostor(t, "run: convert", "")
	requireError(t, first.doAll(first.Case.Steps), "")
	for fault, want := range map[string]string{
		``:                           "",
		`change() { note another; }`: "the trees are",
		`preview() { exit 1; }`:      "exited 1, not [0]",
	} {
		requireError(t, offlineImpostor(t, "run: convert", fault).repeat(first), want)
	}
	requireError(t, offlineImpostor(t, "", `convert() { exit 1; }`).describeAsJSON(), "exited 1")
}

func TestOfflineStepsCanPassAndFail(t *testing.T) {
	t.Parallel()
	r := offlineImpostor(t, `not-unit: w*.hcl
run: mv a b
add: later
becomes: later
units: 1
has: web inputs
run: scan
says: no-unit
sh: test -d $WORK/modules && tfrewire scan | grep -q no-unit && echo >>web/terragrunt.hcl`,
		`[ "$*" != "mv a b . --dry-run" ]`)
	requireError(t, r.doAll(r.Case.Steps), "")
	for _, step := range fixture.Text(t, `
becomes: later
becomes: never
add: never
units: 2
says: cycle
sh: false
`).Steps {
		if r.do(step) == nil {
			t.Errorf("%s passed", step)
		}
	}
}

func TestWhichStepsNeedRealTools(t *testing.T) {
	for line, want := range map[string]bool{
		"run: convert --env state":                                 false,
		"run: state move --env stage":                              true,
		"run: state move --env stage --dry-run":                    false,
		"run: rollout next":                                        true,
		"run: rollout status":                                      false,
		"sh: sed -i s/a/b/ app/terragrunt.hcl && git commit -a":    false,
		"sh: cd app && terragrunt plan":                            true,
		"sh: test ! -e .state/stage":                               true,
		"sh: tfrewire rollout --no-verify && git switch main":      false,
		"sh: tfrewire rollout --no-verify && tfrewire state check": true,
		"apply: app": true,
	} {
		requireEqual(t, line, needsTools(fixture.Text(t, line).Steps[0]), want)
	}
}
