// Package convert decides which lookups can become dependencies, and plans the edits. It does no I/O.
//
// Three rules keep a stepwise rollout equal to a single run:
//
//   - Verdicts, types and names are decided over every unit, whatever the scope. The scope only
//     selects which of them are written now.
//   - What is written is never decided again: a bridge and its chain of variables are read back from the code.
//   - Contraction reads only the code, after the units are wired and the tree is loaded again.
//
// A site is a block, together with every module that shares it. A slot is one of the site's
// variables. A port is a variable of any module on the way down from a unit to some slots.
package convert
