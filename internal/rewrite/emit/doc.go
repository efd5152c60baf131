// Package emit is the one writer of Terragrunt and Terraform code. A verb decides what to write, and emit how it is
// spelled and where it goes.
//
//	emit.Unit(d, app).
//		DependOn(emit.Dependency{Label: "vpc", Dir: vpc.Dir}).
//		SetInput(emit.Input{Name: "vpc_id", Value: "dependency.vpc.outputs.id"}).
//		Write()
//	emit.NewModules(g, mayEdit).AddOutput(d, "modules/vpc", emit.Output{Name: "id", Value: "aws_vpc.main.id"})
//
// Values are HCL source, so a constant goes through spell.Literal first. Nothing here refuses: a verb asks MayEdit
// while it decides, and package draft proves the result.
package emit
