package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/check"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
	"github.com/tfrewire/tfrewire/internal/ui/report"
)

const (
	appUnit   = "stage/app/terragrunt.hcl"
	appModule = "modules/app/main.tf"
	baseline  = "--baseline=baseline.json"
	newLookup = `
data "terraform_remote_state" "vpc" {
  backend = "s3"
  config  = { bucket = "states", key = "stage/vpc.tfstate" }
}

output "network" { value = data.terraform_remote_state.vpc.outputs.id }
`
)

func guarded(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	t.Parallel()
	return sandbox.Offline(t, fixture.Load(t, "testdata/check.txtar"))
}

// requireFindings runs check, and requires "SEVERITY RULE OWNER" for each finding, and the exit code that they call for.
func requireFindings(t *testing.T, s *sandbox.Sandbox, want string, args ...string) {
	t.Helper()
	code := 0
	if strings.Contains(" "+want, " error ") {
		code = 2
	}
	var found []string
	for _, finding := range decoded[check.Report](t, s.Expect(code, append([]string{"check", "--format", "json"}, args...)...)).Findings {
		found = append(found, fmt.Sprint(finding.Severity, " ", finding.Code, " ", finding.Owner))
	}
	requireEqual(t, "the findings", strings.Join(found, ", "), want)
}

func TestCheckRules(t *testing.T) {
	t.Parallel()
	// An empty old text appends.
	for _, c := range []struct{ file, old, replacement, want string }{
		{appUnit, "", "# A comment.", ""},
		{appModule, "", newLookup, "error lookup stage/app"},
		{appUnit, "vpc_id = ", "other = ", "error missing-input stage/app"},
		{appModule, "vpc_id = var.vpc_id", "", "error missing-input modules/app"},
		{appModule, "vpc_id = var.vpc_id", "vpc_id = 1\nsize = 1", "error unknown-argument modules/app"},
		{appUnit, `dependency "vpc"`, `dependency "network"`, "error missing-dependency stage/app"},
		{appUnit, "outputs.id", "outputs.arn", "error missing-output stage/app"},
		{appUnit, "dependency.vpc.outputs.id", `try(dependency.vpc.outputs.arn, "")`, ""},
		{appModule, "= var.vpc_id", "= data.terraform_remote_state.vpc.outputs.id", "error removed-lookup modules/app"},
		{appUnit, `"../vpc"`, `"../network"`, "error dangling-path stage/app"},
		{appUnit, "//app", "//gone", "error dangling-path stage/app"},
		{appUnit, "root.hcl", "gone.hcl", "error dangling-path stage/app"},
		{appUnit, "", `locals { key = file("key.pem") }`, "error dangling-path stage/app"},
		{appUnit, "", `locals { key = file("a.secret.tfvars") }`, "warning dangling-path stage/app"},
		{appModule, "../cluster", "../gone", "error dangling-path modules/app"},
		{"stage/vpc/terragrunt.hcl", "", `dependencies { paths = ["../app"] }`, "error cycle stage/app, error cycle stage/vpc"},
		{"modules/vpc/main.tf", "", `module "again" { source = "./" }`, "error cycle modules/vpc"},
		{"root.hcl", "path_relative_to_include()", "dirname(path_relative_to_include())", "error shared-state stage/app, error shared-state stage/vpc"},
		{appUnit, "", "}", "error parse-error " + appUnit},
		{appUnit, "", `locals { size = 1 + "x" }`, "warning eval-error stage/app"},
		{appUnit, "../../modules//app", "tfr:///acme/app/aws?version=1.0.0", "warning not-inspected stage/app"},
		{appModule, "", `provider "kubernetes" { host = module.cluster.endpoint }`, "warning provider-from-state modules/app"},
		{appModule, "", `provider "kubernetes" { host = var.vpc_id }`, ""},
	} {
		t.Run(c.want, func(t *testing.T) {
			s := guarded(t)
			s.Write(".gitignore", "*.secret.tfvars\n")
			if c.old == "" {
				s.Write(c.file, s.Read(c.file)+c.replacement+"\n")
			} else {
				s.Replace(c.file, c.old, c.replacement)
			}
			changingNothing(t, s, func() { requireFindings(t, s, c.want) })
		})
	}
}

func TestCheckWarnsOfALongChain(t *testing.T) {
	s := guarded(t)
	requireFindings(t, s, "", "--max-depth=1")
	requireFindings(t, s, "warning long-chain modules/app", "--max-depth=0")
}

func TestCheckAcceptsAKeptLookup(t *testing.T) {
	s := guarded(t)
	s.Write(appModule, s.Read(appModule)+newLookup)
	s.Write(configFile, `keep "modules/app" "vpc" { reason = "Not yet." }`)
	requireFindings(t, s, "")
}

func TestABaselineAcceptsOnlyWhatItLists(t *testing.T) {
	s := guarded(t)
	original := s.Read(appModule)
	s.Write(appModule, original+newLookup)
	requireText(t, s.Expect(1, "check", baseline).Stderr, "--write-baseline")
	requireFindings(t, s, "", baseline, "--write-baseline")
	requireEqual(t, "the file", s.Read("baseline.json"), `{
  "version": 1,
  "accepted": [
    {"code":"lookup","owner":"stage/app","subject":"data.terraform_remote_state.vpc"}
  ]
}
`)

	// Neither a line that moves nor a unit that does makes the finding new.
	s.Write(appModule, "\n\n"+s.Read(appModule))
	s.Commit("Accept the lookup")
	s.Expect(0, "relocate", "--env", "stage", "--region", "eu-west-1")
	requireFindings(t, s, "", baseline)

	s.Write("stage/eu-west-1/copy/terragrunt.hcl", s.Read("stage/eu-west-1/app/terragrunt.hcl"))
	requireFindings(t, s, "error lookup stage/eu-west-1/copy", baseline)
	requireFindings(t, s, "", baseline, "--only", "**/app")

	s.Write(appModule, original)
	requireFindings(t, s, "warning stale-baseline stage/app", baseline)
	requireFindings(t, s, "", baseline, "--prune-baseline")
	requireFindings(t, s, "", baseline)

	s.Write("baseline.json", `{"version": 2}`)
	requireText(t, s.Expect(1, "check", baseline, "--write-baseline").Stderr, "Upgrade tfrewire")
}

func TestCheckFormats(t *testing.T) {
	s := guarded(t)
	s.Write("stage/a, 100%/terragrunt.hcl", strings.Replace(s.Read(appUnit), "outputs.id", "outputs.arn", 1))
	requireText(t, s.Expect(2, "check").Stdout, "stage/a, 100%/terragrunt.hcl:14: error: No output behind", "Failed: 1 error")
	requireText(t, s.Expect(2, "check", "--format", "github").Stdout, "::error file=stage/a%2C 100%25/terragrunt.hcl,line=14,title=No output behind")

	run := decoded[report.SARIF](t, s.Expect(2, "check", "--format", "sarif")).Runs[0]
	result := run.Results[0]
	requireEqual(t, "the rule", run.Tool.Driver.Rules[result.RuleIndex].ID, check.MissingOutput)
	requireEqual(t, "the file", result.Locations[0].Physical.Artifact.URI, "stage/a,%20100%25/terragrunt.hcl")
	requireEqual(t, "the line", result.Locations[0].Physical.Region.StartLine, 14)
	region := result.Locations[0].Physical.Region
	line := strings.Split(s.Read("stage/a, 100%/terragrunt.hcl"), "\n")[13]
	requireEqual(t, "the end", [2]int{region.EndLine, region.EndColumn}, [2]int{14, len(line) + 1})
	requireText(t, result.Fingerprints["primaryLocationLineHash"], result.Fingerprints["tfrewire/v1"][:16]+":1")
	requireText(t, run.Tool.Driver.Rules[result.RuleIndex].Help.Text, check.MissingOutput)
	requireText(t, run.Tool.Driver.Rules[result.RuleIndex].Full.Text, "fails tfrewire check")
}
