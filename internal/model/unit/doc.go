// Package unit evaluates a Terragrunt configuration offline, as Terragrunt 0.67 to 1.0 would.
//
// Loading never fails, runs a command or uses the network. What cannot be known is a symbol of
// package eval, and what is wrong is listed in the unit's Problems.
package unit
