//go:build e2e

package types_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// world is what the drawn expressions refer to.
const world = `
variable "on" { default = true }
variable "off" { default = false }
variable "name" { type = string }
variable "port" { type = number }
variable "untyped" {}
variable "from_list" { type = any }
variable "from_map" { type = any }
variable "no_name" {
  type    = string
  default = null
}
variable "no_port" {
  type    = number
  default = null
}
variable "nothing" { default = null }
variable "required" {
  default  = 5432
  nullable = false
}
variable "zones" {
  type    = list(string)
  default = ["b", "a"]
}
variable "no_zones" {
  type    = list(string)
  default = []
}
variable "null_zones" {
  type    = list(string)
  default = null
}
variable "gaps" {
  type    = list(string)
  default = [null, "a"]
}
variable "ports" {
  type    = set(number)
  default = [80]
}
variable "teams" {
  type    = set(string)
  default = []
}
variable "anything" {
  type    = list(any)
  default = []
}
variable "queues" {
  type    = list(object({ a = string, b = optional(number), c = optional(list(string), []) }))
  default = [{ a = "mail" }]
}
variable "no_queues" {
  type    = list(object({ a = string, b = optional(number) }))
  default = []
}
variable "tags" {
  type    = map(string)
  default = { a = "x" }
}
variable "no_tags" {
  type    = map(string)
  default = {}
}
variable "null_tags" {
  type    = map(string)
  default = null
}
variable "groups" {
  type    = map(list(number))
  default = { a = [1], b = [] }
}
variable "db" {
  type    = object({ a = string, b = optional(number) })
  default = { a = "db" }
}
variable "no_db" {
  type    = object({ a = string })
  default = null
}
resource "terraform_data" "single" {}
resource "terraform_data" "two" { count = 2 }
resource "terraform_data" "none" { count = 0 }
resource "terraform_data" "keyed" { for_each = toset(["a"]) }
resource "terraform_data" "unkeyed" { for_each = var.teams }
locals {
  maybe = try(terraform_data.none[0].id, null)
  ids   = terraform_data.none[*].id
  pair  = { a = terraform_data.single.id, b = local.maybe }
}
module "set" {
  source = "./child"
  name   = terraform_data.single.id
  port   = "80"
  items  = [{ a = terraform_data.single.id }]
  open   = var.zones
}
module "unset" {
  source = "./child"
  name   = local.maybe
  port   = null
  open   = var.no_port
}
module "each" {
  source   = "./child"
  for_each = { a = "x", b = null }
  name     = each.value
  port     = each.value
}
module "none" {
  source = "./child"
  count  = 0
}
`

const child = `
variable "name" {
  type    = string
  default = null
}
variable "port" {
  default  = 5432
  nullable = false
}
variable "items" {
  type    = list(object({ a = string, b = optional(bool) }))
  default = []
}
variable "open" { default = null }
output "name" { value = var.name }
output "port" { value = var.port }
output "items" { value = var.items }
output "open" { value = var.open }
`

const inputs = `
inputs = {
  name      = "main"
  port      = 443
  untyped   = [1]
  required  = null
  from_list = split(",", "a,b")
  from_map  = tomap({ a = "x", b = null })
}
`

// A production names what goes in its gaps: <p> a primitive, <s> a sequence or a set, <m> a mapping, <a> any of those,
// <c> a condition, and <=> another of its own sort. Inside <v>, the name v is bound.
var leaves = map[byte][]string{
	'c': {"var.on", "var.off", `terraform_data.single.id != ""`, "length(terraform_data.none) > 0"},
	'p': strings.Fields(`"a" "" "7" 1 2.5 true null var.name var.port var.untyped var.no_name var.no_port var.nothing
		var.required var.db.b var.no_db.a var.gaps[0] var.no_tags["a"] local.maybe terraform_data.single.id
		terraform_data.two[0].id terraform_data.none[0].id terraform_data.keyed["a"].id module.set.name module.set.port
		module.unset.name module.unset.port module.unset.open module.each["b"].name module.each["b"].port
		module.none[0].name`),
	's': strings.Fields(`[] ["a"] [1,2] null var.zones var.no_zones var.null_zones var.gaps var.ports var.teams
		var.anything var.queues var.no_queues var.from_list local.ids terraform_data.two[*].id terraform_data.none[*].id
		values(terraform_data.keyed)[*].id values(terraform_data.unkeyed)[*].id module.set.items module.set.open
		module.unset.items module.none[*].name values(module.each)[*].name var.queues[*].b var.no_queues[*].a`),
	'm': strings.Fields(`{} {a="x"} {a=1,b=2} null var.tags var.no_tags var.null_tags var.groups var.db var.no_db
		var.from_map var.queues[0] local.pair module.set.items[0]`),
}

var anySort = []string{
	"(<c> ? <=> : <=>)", "(<c> ? <=> : <=>)", "(<c> ? <=> : null)", "try(<=>, <=>)", "try(<=>, null)",
	"coalesce(<=>, <=>)", "one([<=>])", "[<=>, <=>][1]", `lookup({ a = <=> }, "b", <=>)`,
}

var productions = map[byte][]string{
	'p': {
		"one(<s>)", "element(<s>, 0)", "(<s>)[0]", "(<m>).a", "(<m>)[var.name]", `lookup(<m>, "a", <p>)`,
		`lookup(<m>, "z", <p>)`, "length(<s>)", "tostring(<p>)", "tonumber(<p>)", `"x-${<p>}"`, `"${<p>}"`,
		`join(",", <s>)`, "jsonencode(<a>)", "(<a> == <a>)", "can(<a>)", "sum(<s>)",
	},
	's': {
		"[<p>]", "[<p>, <p>]", "[<a>]", "[<a>, <a>]", "tolist(<s>)", "toset(<s>)", "tolist([<p>, <p>])",
		"distinct(<s>)",
		"compact(<s>)", "sort(<s>)", "concat(<s>, <s>)", "concat([<s>]...)", "concat(<s>, [for v in <s> : [<v>]]...)",
		"flatten([<s>, <a>])", "flatten(<s>)", "keys(<m>)", "values(<m>)", "reverse(<s>)", "slice(<s>, 0, 1)",
		"slice(<s>, 0, 0)", "coalescelist(<s>, <s>)", "setunion(<s>, <s>)", "setsubtract(<s>, <s>)",
		"setintersection(<s>, <s>)", "setproduct(<s>, <s>)", "chunklist(<s>, 1)", "(<a>)[*]", "((<s>)[*].a)",
		"[for v in <s> : <v>]", "[for k, v in <a> : k]", "[for v in <m> : <v> if <c>]",
	},
	'm': {
		"{ a = <p> }", "{ a = <p>, b = <p> }", "{ a = <a> }", "{ a = <a>, b = <a> }", "{ (var.name) = <a> }",
		"tomap(<m>)",
		"merge(<m>, <m>)", "merge(<m>)", "merge([<m>, <m>]...)", "merge(<m>, [for v in <s> : { a = <v> }]...)",
		`zipmap(["a"], <s>)`, "transpose(<m>)", "{ for k, v in <m> : k => <v> }", "{ for k, v in <m> : k => v if <c> }",
		`{ for v in <s> : "a" => <v>... }`, `{ for k, v in <s> : "k${k}" => <v> }`,
	},
}

var bound = []string{"v", "v", "v.a", "[v]", "{ a = v }", "try(v.b, null)", "(<c> ? v : <p>)", "<a>"}

var gap = regexp.MustCompile(`<[psmacv=]>`)

type grammar struct{ *rand.Rand }

func (g grammar) pick(choices []string) string { return choices[g.IntN(len(choices))] }

// draw gives an expression that is likely to be of a sort. Some fail, as the branch of a conditional or of try may.
func (g grammar) draw(sort byte, depth int) string {
	switch {
	case sort == 'a':
		return g.draw("psm"[g.IntN(3)], depth)
	case sort == 'v':
		return g.fill(g.pick(bound), sort, depth)
	case sort == 'c' || depth <= 0 || g.IntN(8) == 0:
		return fmt.Sprintf("(%s)", g.pick(leaves[sort]))
	}
	return g.fill(g.pick(slices.Concat(anySort, productions[sort])), sort, depth-1)
}

func (g grammar) fill(production string, own byte, depth int) string {
	return gap.ReplaceAllStringFunc(production, func(name string) string {
		if name[1] == '=' {
			return g.draw(own, depth)
		}
		return g.draw(name[1], depth)
	})
}
