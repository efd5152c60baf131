package types_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/types"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

const producer = `
variable "zones" {
  type    = list(string)
  default = ["a"]
}
variable "queues" {
  type    = list(object({ name = string, delay = optional(number) }))
  default = [{ name = "mail" }]
}
resource "aws_eip" "two" { count = 2 }
resource "aws_eip" "none" { count = 0 }
resource "terraform_data" "policy" { input = file("${path.module}/policy.json") }
resource "terraform_data" "banner" { input = "a\u000cb" }
resource "random_password" "db" {}
module "git" { source = "git::https://git.test/modules//vpc?ref=v1" }
module "public" { source = "terraform-aws-modules/vpc/aws" }
`

func outputOf(t *testing.T, expr string) types.Output {
	t.Helper()
	files, err := tree.Open(fixture.Plain(t, fixture.Files{
		"net/terragrunt.hcl": "",
		"net/policy.json":    `{"Resource": "home/${aws:username}"}`,
		"net/main.tf":        producer + `output "x" { value = ` + expr + " }\n",
	}).Dir)
	if err != nil {
		t.Fatal(err)
	}
	g := graph.Load(files, graph.Options{})
	return types.New(g, types.Sources{}).Output(g.Unit("net"), "x")
}

func TestTheTypeThatGivesBackAValue(t *testing.T) {
	for expr, want := range map[string]string{
		`toset(aws_eip.two[*].id)`:                            "set(string)",
		`toset(aws_eip.none[*].id)`:                           "set(any)",
		`try(aws_eip.none[0].id, null)`:                       "string",
		`{ a = try(aws_eip.none[0].id, null) }`:               "plain",
		`{ a = one(aws_eip.none[*].id), b = var.zones }`:      "object({a=any,b=list(string)})",
		`coalesce(try(var.zones[1], null), 5432)`:             "plain",
		`{ for queue in var.queues : queue.name => queue }`:   "inexact",
		`{ a = length(var.zones) > 1 ? var.zones[1] : null }`: "inexact",
	} {
		shape, got := outputOf(t, expr).Shape, "inexact"
		if typ, ok := shape.Constraint(); ok {
			got = typeexpr.TypeString(typ)
		} else if shape.Plain() {
			got = "plain"
		}
		if got != want {
			t.Errorf("%s gives %s, and not %s", expr, got, want)
		}
	}
}

func TestWhatAValueMayHold(t *testing.T) {
	for expr, want := range map[string]types.Content{
		`terraform_data.policy.output`:         {Markers: true},
		`[terraform_data.policy.id]`:           {},
		`[sha1(terraform_data.policy.output)]`: {},
		`terraform_data.banner.output`:         {Controls: true},
		`random_password.db.result`:            {Markers: true},
		`[9007199254740993]`:                   {Markers: true},
		`module.git.subnet_ids`:                {Unread: true},
		`module.public.subnet_ids`:             {},
	} {
		got := outputOf(t, expr).Content
		got.Size = 0
		if got != want {
			t.Errorf("%s gives %+v, and not %+v", expr, got, want)
		}
	}
}
