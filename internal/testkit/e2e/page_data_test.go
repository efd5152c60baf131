package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
	"github.com/tfrewire/tfrewire/internal/ui/picture"
)

// pageData is what a page's scripts read.
type pageData struct {
	picture.Picture
	Commands struct {
		Scope               []string
		Environments, Units map[string][]string
	}
}

func dataOfPage(t *testing.T, s *sandbox.Sandbox, args ...string) pageData {
	t.Helper()
	html := s.Expect(0, append([]string{"graph", "--format", "html"}, args...)...).Stdout
	_, rest, _ := strings.Cut(html, `<script id="data" type="application/json">`)
	data, _, _ := strings.Cut(rest, "</script>")
	return decoded[pageData](t, sandbox.Result{Stdout: data})
}

// structure is all from which the page works out what a change touches.
func (d pageData) structure() string {
	var runs []string
	for _, u := range d.Units {
		runs = append(runs, u.Dir+" runs "+u.Module)
	}
	return fmt.Sprint(runs, d.Modules, d.Edges)
}

func TestAScopedPageKnowsTheWholeRepository(t *testing.T) {
	t.Parallel()
	s := mixedRepository(t)
	// Plain roots that read a unit: adopt would take the first, and leave the second, whose backend is incomplete.
	report := s.Read("modules/report/main.tf")
	const backend = "terraform {\n  backend \"s3\" {\n%s  }\n}\n"
	s.Write("tools/probe/main.tf", fmt.Sprintf(backend, "bucket = \"b\"\nkey = \"probe\"\nregion = \"r\"\n")+report)
	s.Write("tools/legacy/main.tf", fmt.Sprintf(backend, "")+report)
	s.Commit("Add plain roots")
	whole := dataOfPage(t, s).structure()
	requireText(t, whole, "{tools/probe environments/stage/app", "{tools/legacy environments/stage/app")
	for _, scope := range []string{"--env stage", "--only **/vpc", "environments/prod", "modules/network", "tools"} {
		requireEqual(t, scope, dataOfPage(t, s, strings.Fields(scope)...).structure(), whole)
	}
}

func TestAPagesCommandsKeepToItsScope(t *testing.T) {
	t.Parallel()
	mixed, plain := mixedRepository(t), plainRepository(t)
	// This unit is in the root's environment, which holds the others, and its name is a glob.
	mixed.Write("odd [1]/terragrunt.hcl", `terraform { source = "../modules/report" }`+"\n")
	mixed.Commit("Add a unit")
	for _, c := range []struct {
		in                 *sandbox.Sandbox
		scope, environment string
		want               string
	}{
		{mixed, "", "", "convert"},
		{mixed, "--env stage", "", "convert --env stage"},
		{mixed, "--env stage --env prod", "environments/prod", "convert --env environments/prod"},
		{mixed, "--env stage --only app", "environments/stage", "convert --only environments/stage/app"},
		{mixed, "--env stage --only app", "", "convert --env stage --only app"},
		{mixed, "", ".", `convert --only 'odd \[1\]'`},
		{mixed, "--only **/app", "", "convert --only '**/app'"},
		{mixed, "modules/network", "environments/prod", "convert --env environments/prod modules/network"},
		{plain, "", "", "adopt"},
		{plain, "--env dev", "", "adopt --only 'live/dev/**'"},
		{plain, "", "live/prod", "adopt --only 'live/prod/**'"},
		{plain, "--only **/vpc", "", "adopt --only live/dev/vpc --only live/prod/vpc"},
	} {
		commands := dataOfPage(t, c.in, strings.Fields(c.scope)...).Commands
		offered := commands.Scope
		if c.environment != "" {
			offered = commands.Environments[c.environment]
		}
		line := strings.Join(offered, "\n")
		requireEqual(t, c.scope+" "+c.environment, line, "tfrewire "+c.want+" --dry-run")
		// 2 says that something is kept, and 1 that the command was refused.
		if err := c.in.Shell(line + " || [ $? = 2 ]"); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	requireEqual(t, "the commands with no work", len(dataOfPage(t, mixed, "--only", "**/dns").Commands.Scope), 0)
}

func TestAPageHoldsNoSecretOfItsRun(t *testing.T) {
	t.Parallel()
	s := mixedRepository(t)
	cmd := s.Command("graph", "--format", "html", "--var", "password=hunter2")
	cmd.Env = append(cmd.Env, "VENDOR_TOKEN=hunter2")
	html, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	requireEqual(t, "the source is named", strings.Contains(string(html), "git::https://git.test/vendor.git"), true)
	requireEqual(t, "the secret is there", strings.Contains(string(html), "hunter2"), false)
}
