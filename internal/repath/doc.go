// Package repath repairs the expressions that a move of directories would break.
//
// Every expression is evaluated twice for each unit that sees it: where the unit was, and where it will
// be. A path must lead to the same file, wherever that now lies. A state key must stay, through a pin.
// Any other value must stay for good. Where one does not, rewrites of the smallest expression at fault
// are tried, plainest first, and the first that holds for every unit is taken.
//
// The repairs are not trusted: package relocate loads the edited tree afresh, and compares.
package repath
