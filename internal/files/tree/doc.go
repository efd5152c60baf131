// Package tree is a read-only view of a checkout, with planned changes laid over it.
//
// Paths use forward slashes and are relative to the root, which is ".". A path that starts with ".."
// lies outside the checkout: it can be read, and is never writable. The disk is read on demand and
// only once, so every view made by With agrees about it. A Tree is safe for concurrent use.
package tree
