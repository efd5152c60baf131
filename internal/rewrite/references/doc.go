// Package references keeps the files around the code true: code owners, CI files and Atlantis's projects. No unit
// evaluates them, so no proof covers them. Two rules stand in for one.
//
// A pattern is judged by the files that it matches. One that has lost a moved file is respelled, and a spelling is
// taken only if it matches no file that the pattern did not:
//
//	stage/*/terragrunt.hcl   becomes   stage/us-east-1/*/terragrunt.hcl   and   stage/_global/*/terragrunt.hcl
//
// Other text changes only where a whole path, from a known directory, leads into one that has moved away. A state's
// key, a URL, a name and a comment stay, and are listed. Every edit is a byte range.
//
// Fix works on the tree after a move, from the records of moves, so a later run can do what an earlier one did not.
package references
