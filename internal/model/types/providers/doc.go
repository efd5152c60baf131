// Package providers knows the types of resource attributes, so that `aws_vpc.main.id` can become a string.
//
// Schemas that the user supplies are trusted as they are. The built-in table of aws, google and azurerm does
// not know which release a repository uses, so it holds only what did not differ between releases:
//
//   - It is made from the first and the last release that conda-forge serves of every major version, from
//     aws 3, google 3 and azurerm 2 on. Each table names its releases in its header.
//   - An attribute is kept only if every sampled release that has it gives it the same type, and that type is
//     a primitive or a list, set or map of primitives. Objects and blocks gain fields, and are never kept.
//   - A collection is trusted only for exactly a sampled release. Within one major version, 22 of the 6,592
//     sampled collections changed between list and set, and that change silently re-keys a for expression.
//   - A primitive is trusted for any release. 21 of the 47,799 sampled differed anywhere, and are left out.
//     One that changed and changed back between two samples, or changes in a later release, is not seen.
//
// `go generate` rebuilds the tables and prints these counts. It needs micromamba and tofu on PATH, and
// downloads about 2 GB the first time.
package providers

//go:generate go run ./gen table
