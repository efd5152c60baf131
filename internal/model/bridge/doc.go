// Package bridge writes and recognises the module form that serves converted and unconverted units at once.
//
// A bridged block has a gate, which leaves it no instances once its variables are set, and one local
// for each variable, which takes either source. The code is the only record of a bridge: Find reads
// back exactly what Form writes, and reports anything else as edited.
//
// Version 2 is written. Version 1 is read too. It differs in the local for one output of a single block, where its try
// turned a missing output into null.
package bridge
