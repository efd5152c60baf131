// Package usage follows a lookup's value through a module, and on through locals, calls and outputs.
//
// It answers which outputs are read, whether an absent one is tolerated, and where the result would
// change if a list, set or map arrived as a tuple or object. Where it loses track it assumes the
// worse: that all outputs are read, and that the whole value reaches the use.
package usage
