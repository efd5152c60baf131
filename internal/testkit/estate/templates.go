package estate

const root = `locals {
  shared = yamldecode(file(find_in_parent_folders("common.yaml")))
}

remote_state {
  backend = "s3"
  generate = {
    path      = "backend.tf"
    if_exists = "overwrite"
  }
  config = {
    bucket = "example-${local.shared.env}-state"
    key    = "${path_relative_to_include()}/terraform.tfstate"
    region = "eu-west-1"
  }
}

inputs = local.shared
`

const generatedProvider = `
generate "provider" {
  path      = "provider.tf"
  if_exists = "overwrite"
  contents  = <<EOF
provider "aws" {
  region = "${local.shared.aws_region}"
}
EOF
}
`

const plainRoot = `terraform {
  backend "s3" {
    bucket = "example-%[1]s-state"
    key    = "%[2]s/terraform.tfstate"
    region = "eu-west-1"
  }
}

provider "aws" {
  region = "eu-west-1"
}

module "this" {
  source = "../../../../modules/%[2]s"

  env  = "%[1]s"
  tags = { Owner = "platform" }
}

output "arn" {
  value = module.this.arn
}

output "zones" {
  value = module.this.zones
}
`

const unit = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../../../modules//%s"
}

`

const lookup = `data "terraform_remote_state" "%[1]s" {
  backend = "s3"
  config = {
    bucket = "example-${var.env}-state"
    key    = "%[2]s/terraform.tfstate"
    region = "eu-west-1"
  }
}

locals {
  alerts_arn = data.terraform_remote_state.%[1]s.outputs.arn
  zone_names = join(",", data.terraform_remote_state.%[1]s.outputs.zones)
}
`

const lookupOfEach = `data "terraform_remote_state" "job" {
  for_each = toset(%s)

  backend = "s3"
  config = {
    bucket = "example-${var.env}-state"
    key    = "jobs/${each.key}/terraform.tfstate"
    region = "eu-west-1"
  }
}

locals {
  job_arns = { for name, job in data.terraform_remote_state.job : name => job.outputs.arn }
}
`

const topic = `# Topic %[2]d of %[1]s.
resource "aws_sns_topic" "t%[2]d" {
  name              = "${var.env}-%[1]s-%[2]d"
  signature_version = var.env == "prod" ? 2 : 1 # Older clients verify only version 1.

  tags = merge(var.tags, {
    Name = "%[1]s"
  })
}
`

const call = `module "inner%d" {
  source = "../../%s"

  env = var.env
}
`

const variables = `variable "env" {
  description = "The environment to deploy to."
  type        = string
}

variable "tags" {
  description = "Tags that all resources get."
  type        = map(string)
  default     = {}
}
`

const outputs = `output "arn" {
  value = "arn:aws:sns:eu-west-1:123456789012:${var.env}-%s-0"
}

output "zones" {
  value = tolist(["a", "b"])
}
`

const versions = `terraform {
  required_version = ">= 1.3"
}
`
