// Package syntax parses HCL, native or JSON, into one kind of tree, and finds references in it.
//
// Content is parsed once, and a file that a quick skim finds valid only when its tree is asked for: most hold
// resources that no lookup touches. The blocks and simple expressions of such a file are built without hclsyntax's
// lexer, into the tree that its parser would give. Fuzz tests hold both shortcuts to that parser.
//
// Two versions of a file share the top-level blocks above their first difference. So no tree may be changed, and a
// node does not tell which version it came from.
//
// Ranges are byte offsets into the file as saved, BOM and CRLF included. Input past a limit is refused before the
// parser sees it, since the parser cannot recover from a stack overflow.
package syntax
