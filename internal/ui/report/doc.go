// Package report words the result of each command for a person, and prints it for a program.
//
// Results go to stdout, and messages to stderr. A report fits one screen on any repository unless details are asked
// for, and every name from the repository is made safe to print.
package report
