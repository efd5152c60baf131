// Package check finds what a migration must not let back in. It runs nothing, and writes nothing.
//
// These always hold:
//
//   - An error is something that the checkout proves. What a run could still supply, through its
//     environment, an ignored file or another repository, is at most a warning.
//   - A finding is identified by its rule, its owner and its subject, and never by a line. A subject
//     holds no path that a relocation changes.
//   - The whole repository is checked and held against the baseline, whatever the scope. The scope
//     only selects what is reported.
package check
