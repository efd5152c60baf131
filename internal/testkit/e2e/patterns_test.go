package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

var (
	// An example is a diff whose fence names the command, and in which a comment starts each file.
	example    = regexp.MustCompile("(?s)```diff (convert[^\n]*)\n(.*?)```\n")
	fileHeader = regexp.MustCompile(`^ # (\S+\.(tf|hcl))\n`)
)

const exampleRoot = `remote_state {
  backend = "s3"
  config  = { bucket = "states", key = path_relative_to_include() }
}

inputs = { env = dirname(path_relative_to_include()) }
`

const exampleProducer = `output "vpc_id" { value = aws_vpc.this.id }
output "nat_id" { value = var.nat ? "nat-1" : null }
output "subnets" { value = acme_network.this.subnets }
output "arn" { value = aws_lambda_function.this.arn }
variable "nat" { type = bool }
resource "aws_vpc" "this" {}
resource "aws_lambda_function" "this" {}
`

func unitHead(module string) string {
	return "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n\nterraform {\n  source = \"../../modules//" + module + "\"\n}\n"
}

// repositoryBefore gives the old side of an example, with the units around it that the page leaves out.
func repositoryBefore(command, diff string) map[string]string {
	files := map[string]string{"root.hcl": exampleRoot, "modules/producer/main.tf": exampleProducer, appUnit: unitHead("app")}
	for _, producer := range []string{"stage/vpc", "stage/clean", "stage/load", "prod/vpc"} {
		files[producer+"/terragrunt.hcl"] = unitHead("producer")
	}
	if strings.Contains(command, "--env") {
		files["prod/app/terragrunt.hcl"] = unitHead("app")
	}
	name := ""
	for line := range strings.Lines(diff) {
		switch header := fileHeader.FindStringSubmatch(line); {
		case header != nil:
			name = header[1]
		case line[0] == '+':
		case name == appUnit && files[name] == unitHead("app"):
			files[name] += "\n" + line[1:]
		default:
			files[name] += line[1:]
		}
	}
	return files
}

// rendered runs an example, and gives its changed files whole, the modules first.
func rendered(t *testing.T, command, diff string) string {
	s := sandbox.Offline(t, fixture.Of(repositoryBefore(command, diff)))
	s.Expect(0, strings.Fields(command)...)
	var text strings.Builder
	for name := range strings.FieldsSeq(s.Git("diff", "--name-only", "main")) {
		lines := slices.Collect(strings.Lines(s.Git("diff", "--unified=99", "--patience", "main", "--", name) + "\n"))
		lines = lines[1+slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "@@") }):]
		if name == appUnit {
			lines = lines[1+strings.Count(unitHead("app"), "\n"):]
		}
		fmt.Fprintf(&text, " # %s\n%s", name, strings.Join(lines, ""))
	}
	return "```diff " + command + "\n" + text.String() + "```\n"
}

func TestPatternsAreWhatConvertWrites(t *testing.T) {
	t.Parallel()
	page := filepath.Join(fixture.Root(t), "docs", "patterns.md")
	written, examples := readDoc(t, "patterns.md"), 0
	current := example.ReplaceAllStringFunc(written, func(shown string) string {
		parts := example.FindStringSubmatch(shown)
		got := rendered(t, parts[1], parts[2])
		if examples++; got != shown && !*update {
			t.Errorf("the page shows\n%s\nand convert writes\n%s\nIf that is right, run this test with -update.", shown, got)
		}
		return got
	})
	requireEqual(t, "the examples that ran", examples, strings.Count(written, "```diff"))
	if *update {
		if err := os.WriteFile(page, []byte(current), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
