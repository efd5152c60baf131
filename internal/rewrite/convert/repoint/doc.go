// Package repoint changes the ref in a module source, and nothing else about it.
//
// A call spells its source out, so its ref is replaced in place. A unit may compute its source, or take it from a
// file that others include too:
//
//	terraform {
//	  source = "${local.modules}//app?ref=${local.version}"
//	}
//
// That text changes only where all who read it go to the same ref. Otherwise the unit gets a source of its own,
// computed as before but for the ref, and loses it again once the shared text says the same.
package repoint
