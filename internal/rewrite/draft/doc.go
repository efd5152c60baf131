// Package draft is the one loop of every verb: edit a draft of the repository, load it again, compare, and record
// the step.
//
//	d := draft.New(g)
//	d.File("stage/app/terragrunt.hcl").Append(block)
//	err := d.Step(draft.Message{Kind: plan.Wire, Title: title}, compare.Expect{Units: wired})
//
// A step reaches the plan only through package compare, so no verb can write a commit that was not proved.
// Nothing here touches the disk.
//
// Within a step, a file is always named by the path that it had when the step began, or by its only path if it is
// new. A rename takes the file's edits with it.
package draft
