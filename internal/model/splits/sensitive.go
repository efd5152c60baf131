package splits

type mark string

// Sensitive is the mark of a value that a plan hides. Such a value may be a secret: never print it.
const Sensitive mark = "sensitive"
