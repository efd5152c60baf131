// Package edit changes HCL the way a careful person would.
//
// An edit is a byte range and its new text, and overlapping edits are an error. Bytes outside the
// edits stay as they were, except that a file or block which was fmt-clean is realigned to stay so.
// New text takes the file's line endings and indentation. A missing final newline stays missing.
package edit
