// Package picture draws a repository: its units, the modules that they run, and what each reads of the others.
//
// These always hold:
//
//   - An edge runs from the unit that reads to the unit that is read, and two units have at most one each way.
//   - Both ends of every edge are in the picture, whatever the scope.
//   - A name from the repository is only ever a label. Identifiers are numbers, so no name can become syntax.
//   - The page has every unit, edge and module of the repository, so that it never understates what a change
//     touches. Only its verdicts and its commands are limited to the scope.
//   - The page is one file, and its content security policy forbids every request.
package picture
