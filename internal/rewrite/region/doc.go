// Package region plans a further region for an environment, and copies units into it:
//
//	stage/us-east-1/app  ->  stage/us-west-2/app
//
// Package wireregion first makes the directory decide the region. No existing unit changes in any step, which
// package compare proves. A copy has no earlier plan to agree with, so it is held to its original instead. What
// follows are the ways in which `cp -r` goes wrong. No plan shows any of them.
//
// # Dependencies
//
// A copy must use its new siblings, and these lead back to the first region:
//
//	dependency "vpc" { config_path = "${get_repo_root()}/stage/us-east-1/vpc" }
//	data "terraform_remote_state" "vpc" { config = { key = "us-east-1/vpc/terraform.tfstate" } }
//
// A path is respelled. If a shared file holds it, that file is made to follow the directory where no other unit would
// notice, and otherwise the copy overrides the block. A lookup is refused, since convert is the tool for it.
//
// # Shared files
//
// After relocate, a root that takes its unit's path apart leaves out the regions that it knows:
//
//	parts = split("/", replace(path_relative_to_include(), "stage/us-east-1/", "stage/"))
//
// In a copy, parts[1] would be us-west-2. Such an expression comes to know the new region, in a step of its own,
// if some copy would otherwise differ from its original in more than the region's name.
//
// # State
//
// A key that does not follow the directory would have the copy take over the first region's resources:
//
//	key = "${local.env}/${basename(get_terragrunt_dir())}/terraform.tfstate"
//
// Such a key gains the region's name. No pin is copied, nor a backend file that Terragrunt generated.
//
// # The region's name
//
// It is rewritten in the files that are copied, unless it names something that stays where it is:
//
//	zones           = ["us-east-1a", "us-east-1b"]             # rewritten
//	certificate_arn = "arn:aws:acm:us-east-1:1:certificate/x"  # no such certificate exists in the new region
//	edge_region     = "us-east-1"                              # the module gives it to an aliased provider
//
// The first two are told by their text. The last takes evaluation: the copies are loaded with and without the edit,
// which is dropped if it changes a backend, an aliased provider or the state that a lookup reads elsewhere.
package region
