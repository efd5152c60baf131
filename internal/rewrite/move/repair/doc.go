// Package repair repairs the expressions that a move of directories would break.
//
// Every expression is evaluated twice for each unit that sees it: where the unit was, and where it will
// be. A path must lead to the same file, wherever that now lies. A state key must stay, through a pin.
// Any other value must stay for good. Where one does not, rewrites of the smallest expression at fault
// are tried, plainest first, and the first that holds for every unit is taken.
//
// The work has four phases: a survey finds the files and who sees each, locals get the roles of their uses, each
// attribute is fixed, and the patches are written. The words are:
//
//   - a view is one file as one unit sees it, and a viewer is that within the loops around an expression;
//   - a role is what an expression is for, such as a path from the unit, or a state key;
//   - a goal is a role that must be kept for some viewers;
//   - a failure is an expression that misses its goal for one viewer, and an offer is a repair that may mend it.
//
// The repairs are not trusted: package move loads the edited tree afresh, and compares.
package repair
