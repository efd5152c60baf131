// Package module models Terraform modules, and evaluates them through their calls.
//
// A Module is the code that Terraform would see in one directory, with override files merged. It is
// immutable and shared. An Instance is a module as one unit reaches it, and belongs to one goroutine.
package module
