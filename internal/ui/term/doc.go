// Package term writes for a person at a terminal, and stays plain for anything else.
//
// Escape sequences reach a writer only when it is a terminal, and only from this package: text from
// a repository goes through words.Safe first.
package term
