//go:build unix

package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
	"github.com/tfrewire/tfrewire/internal/testkit/sandbox"
)

func init() { benchmarks["verify"] = (*bench).verify }

// mostVerifyRounds holds down the time of this benchmark, of which one round takes minutes.
const mostVerifyRounds = 3

// cloudSample is a sample with the calls that read a resource.
type cloudSample struct {
	sample
	refreshes int64
}

// verify measures the verification of a conversion beside a plan of every unit at both commits, all from cold caches.
func (b *bench) verify() {
	cloud, err := sandbox.StartCloud(b.scratch)
	if err != nil {
		b.err = err
		return
	}
	defer cloud.Close()
	dir := b.repository("readers", readersOfOneProducer())
	coldAt := func(branch string, argv ...string) cloudSample {
		b.run(dir, "git", "clean", "-qfdx", "-e", "/.state")
		b.run(dir, "git", "switch", "-q", branch)
		before := cloud.Refreshes()
		taken := b.time(command{dir: dir, argv: argv, env: cloud.Env})
		return cloudSample{taken, cloud.Refreshes() - before}
	}
	planAll := func(branch string) cloudSample {
		return coldAt(branch, "terragrunt", "run", "--all", "--non-interactive", "--", "plan")
	}
	verify := func(flags ...string) cloudSample {
		// A verify that fails early, or finds nothing to plan, is fast too.
		mustPass := []string{"sh", "-c", `"$@" | tee /dev/stderr | grep "^All 3 affected units plan"`, "sh"}
		return coldAt("converted", slices.Concat(mustPass, b.tfrewire("verify", "--no-cache"), flags)...)
	}
	for _, unit := range []string{"producer", "a", "b", "c"} {
		coldAt("main", "terragrunt", "run", "--working-dir", "live/stage/"+unit, "--", "apply", "-auto-approve")
	}
	coldAt("main", b.tfrewire("convert", "--branch", "converted")...)

	var byHand, plain, refreshing []cloudSample
	for range min(b.runs, mostVerifyRounds) {
		byHand = append(byHand, planAll("main").then(planAll("converted")))
		plain = append(plain, verify())
		refreshing = append(refreshing, verify("--refresh"))
	}
	if b.err != nil {
		return
	}
	peer := medianOf(byHand)
	peer.print("`terragrunt run --all plan` at both commits", "", "")
	medianOf(plain).print("`verify`", medianOf(plain).of(peer.sample, "`run --all`"), "0.9, and no refresh call")
	medianOf(refreshing).print("`verify --refresh`", medianOf(refreshing).of(peer.sample, "`run --all`"), "")
}

func (s cloudSample) then(next cloudSample) cloudSample {
	return cloudSample{sample{s.elapsed + next.elapsed, max(s.peak, next.peak)}, s.refreshes + next.refreshes}
}

func (s cloudSample) print(measure, ratio, target string) {
	row(fmt.Sprintf("%s, %d refresh calls", measure, s.refreshes), s.sample, ratio, target)
}

// medianOf gives the median time, with the highest peak and the most calls.
func medianOf(samples []cloudSample) cloudSample {
	slices.SortFunc(samples, func(x, y cloudSample) int { return cmp.Compare(x.elapsed, y.elapsed) })
	median := samples[len(samples)/2]
	for _, s := range samples {
		median.peak = max(median.peak, s.peak)
		median.refreshes = max(median.refreshes, s.refreshes)
	}
	return median
}

// readersOfOneProducer gives three units of 40 parameters each, which look up the one parameter of a fourth.
func readersOfOneProducer() estate.Files {
	files := estate.Files{
		".gitignore":               ".state\n.terragrunt-cache\n.terraform.lock.hcl\n",
		"live/stage/root.hcl":      readersRoot,
		"modules/producer/main.tf": producerModule,
		"modules/reader/main.tf":   readerModule,
	}
	for name, module := range map[string]string{"producer": "producer", "a": "reader", "b": "reader", "c": "reader"} {
		files["live/stage/"+name+"/terragrunt.hcl"] = fmt.Sprintf(readersUnit, module, name)
	}
	return files
}

const readersRoot = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_repo_root()}/.state/${path_relative_to_include()}/terraform.tfstate" }
}

generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<EOF
provider "aws" {
  region = var.region
}
EOF
}

inputs = {
  region = "us-east-1"
  states = "${get_repo_root()}/.state"
}
`

const readersUnit = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../../modules//%s"
}

inputs = {
  name = %q
}
`

const producerModule = `variable "name" { type = string }
variable "region" { type = string }

resource "aws_ssm_parameter" "shared" {
  name  = "/${var.name}/shared"
  type  = "String"
  value = "shared"
}

output "arn" { value = aws_ssm_parameter.shared.arn }
`

const readerModule = `variable "name" { type = string }
variable "region" { type = string }
variable "states" { type = string }

data "terraform_remote_state" "producer" {
  backend = "local"
  config  = { path = "${var.states}/producer/terraform.tfstate" }
}

resource "aws_ssm_parameter" "copy" {
  count = 40
  name  = "/${var.name}/${count.index}"
  type  = "String"
  value = data.terraform_remote_state.producer.outputs.arn
}
`
