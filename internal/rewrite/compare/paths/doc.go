// Package paths says whether a value means, after a move of directories, what another meant before it.
//
// The answer depends on what the value is for. Once stage/app is at stage/us-east-1/app:
//
//	config_path = "../../shared/vpc"             # a Path: must become "../../../shared/vpc"
//	execute     = ["sh", "-c", "cat ../../x"]    # Text: the same words, and paths to the same files
//	inputs      = { name = "stage/app" }         # Data: no path, so not one character may change
//
// A Rule says which of these holds, and a Matcher applies it. Under a Move of nothing, every rule is equality.
package paths
