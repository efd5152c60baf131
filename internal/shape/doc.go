// Package shape works out the types of producers' outputs.
//
// It never guesses: a Shape claims only what the config, the recorded types, a provider's schema or
// the language's own rules establish. It says more than a type can, such as "a tuple of strings, of
// any length", because such a value survives the trip through JSON without a declared type.
package shape
