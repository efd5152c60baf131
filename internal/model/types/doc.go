// Package types works out the types of producers' outputs.
//
// It never guesses: a Shape claims only what the config, the recorded types, a provider's schema or
// the language's own rules establish. It says more than a type can, such as "a tuple of strings, of
// any length", because such a value survives the trip through JSON without a declared type.
//
// A type in a state depends on the value, in two ways that a Shape tracks:
//
//	{ nat = try(aws_nat_gateway.main[0].id, null) }   with no instance, nat is a null of no type, and no string
//	toset(aws_nat_gateway.main[*].id)                 with no instance, the set has no element type
//
// Where a rule would need an exception, the shape is unknown. TestOracle holds every claim against real states, so
// a new rule comes with a production in grammar_test.go.
//
// Content says what a value may hold that would not survive the environment.
package types
