// Package source takes apart the source of a unit or of a module call. Nothing else parses one.
//
//	git::https://example.com/modules.git//apps/web?ref=v1.2.0
//	     \_____________ Address _______/  \Subdir/     \Ref_/
//
// A source may hold symbols of package eval. They stay in whichever part they fall.
package source
