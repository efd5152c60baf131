// Package relocate plans the move of an environment's units into per-region directories:
//
//	stage/app  ->  stage/us-east-1/app
//	stage/iam  ->  stage/_global/iam
//
// It only decides what goes where. Package move repairs the paths, pins the state keys and proves the result.
//
// # Which region
//
// The first answer wins: the config's place for the unit, a glob of global units, the region that was asked for,
// and then what the unit says itself, in its default provider or in an input of a usual name:
//
//	provider "aws" { region = var.aws_region }
//
// A unit with no answer refuses the whole move, since a guess would become part of its state key.
//
// # What is in a region already
//
// A second run must do nothing, but the dublin of stage/dublin/app may be a region or a group of units. It is a
// region if it has the form of a cloud's, if the record of moves or the config says so, if it holds a region.hcl,
// or if the unit's provider names it. That holds at any depth, above the environment too: prod/us-east-1/stage/app
// and stage/payments/us-east-1/app both stay.
//
// # Directories that are no units
//
// stage/data/common.yaml goes with stage/data/db and stage/data/cache if both go to one region. If they part, it
// stays, and their paths to it are repaired.
//
// # region.hcl
//
// Each region gets one, unless it would hide an outer one. A root that looks for one already gets it under the name
// that it reads, if no value changes for that:
//
//	locals { region = try(read_terragrunt_config(find_in_parent_folders("region.hcl")).locals.aws_region, "eu-west-1") }
package relocate
