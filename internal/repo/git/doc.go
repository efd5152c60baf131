// Package git reads repositories through the git program: a checkout as a tree with its status, a clone at any of
// its commits, and the base that a change is compared with. It also has the plumbing that package deliver writes with.
//
// These always hold:
//
//   - Opening a checkout or a clone writes nothing, and takes no lock.
//   - No hook runs, and nothing goes to the network.
//   - A repository is found from its directory alone, whatever GIT_DIR and its like say.
package git
