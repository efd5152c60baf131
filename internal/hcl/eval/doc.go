// Package eval evaluates HCL expressions offline and lazily.
//
// Nothing is ever run. A value that cannot be known is a symbol: a string that stands for it, and
// that remembers where it came from. Equal symbols stand for equal values, so two state keys built
// from one unset environment variable still match. A symbol may sit inside a longer string or a
// collection, and blocks only the results that depend on it. No value is ever cty's own unknown.
package eval
