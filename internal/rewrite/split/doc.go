// Package split plans to make two units of one. It writes the code, and package statemove divides the state.
//
//	division, err := split.Divide(g, options, providers)
//	values := ... // what a plan gives for division.Probes()
//	result, err := division.Plan(values)
//
// # What goes where
//
// A resource or a module call has a place in a state, so it goes to one half. So does an output. Variables, locals,
// data sources and providers go wherever something needs them. The half that refers to the other's resources is the
// consumer, and the other the producer. If each refers to the other, no order could apply them, and that is refused.
//
// # Values that cross
//
// A reference to the producer becomes an output, an input and a variable:
//
//	host = aws_eks_cluster.this.endpoint        // var.eks_cluster_endpoint
//	id   = aws_subnet.private[count.index].id   // var.subnet_private_ids[count.index]
//
// A list in the place of a set, or a secret that has lost its mark, changes a plan. So each variable has the type and
// the sensitivity that a plan of the whole unit gives, and an object that is secret in part crosses in parts.
//
// # Two copies, cut down
//
// Each half starts as a copy of the unit, which package move has repaired for its directory, and of the module. What
// the half does not need is then removed, so that the rest keeps its file, its order and its comments.
//
// # Other environments
//
// The module stays while anything runs or calls it. The next unit that is cut in the same way runs the two modules
// that are there, and Drifts says where those and the old one have come to differ.
package split
