// Package region knows in which region a unit is, and what two regions cannot share.
//
// A unit has a region twice: the one that its directory says, and the one that its provider and its inputs render.
// No plan shows that they differ. Nor does a plan show that two units claim one name which a cloud allows only once.
//
// Nothing is guessed. A region or a name that cannot be known offline is reported as unknown.
package region
