// Package typepull reads the types of producers' outputs from their state, through Terragrunt.
//
// A value is looked at in memory and never leaves this package. Terragrunt runs in copies of the checkout.
// A producer that cannot be read keeps the entry that it had.
package typepull
