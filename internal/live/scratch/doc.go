// Package scratch runs Terragrunt in private copies of a checkout, so that its caches, lock files and
// generated files never reach the real one.
//
// A copy has the checkout's ignored files and local state, a git repository that answers as the real one
// does, and the same surroundings: its path ends in the checkout's whole path, and links stand for the
// neighbours of each directory above it. Every worker has its own copies, since reading a dependency's
// outputs writes to that dependency's cache. A worker shows each version at one and the same path, so the
// path never tells two versions apart. All of it lies in one directory that only the user can enter.
//
// Workers share nothing but the packages of providers, and those only for a caller that asks: see
// [Workdir.BorrowProviders].
package scratch
