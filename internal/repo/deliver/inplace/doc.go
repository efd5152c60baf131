// Package inplace changes files in a directory so that the change can be taken back.
//
// An Edit is plain data that holds both states of every file. Whoever saves it before Apply can call
// Undo later, from another process too, wherever Apply stopped. These always hold:
//
//   - A file is replaced by a rename, so it is whole at every moment.
//   - No write goes through a symbolic link, or leaves the root.
//   - A file that holds neither of its two states is someone's work, and is not touched.
//   - The original of a copy is never touched.
package inplace
