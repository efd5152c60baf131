// Package words puts counts, lists and names from a repository into messages.
//
// Text from a repository goes through Safe before it is printed, so that no name can act on a terminal.
package words
