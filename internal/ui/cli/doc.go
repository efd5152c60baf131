// Package cli is the frame of the command line: it reads the arguments, runs a command, and turns its error into an
// exit code. It also gives the help, the completions and the reference page. It knows no command.
//
// urfave/cli holds the flags and their values. This package reads the words itself, since that library stops at the
// first argument: it would run `convert . --dry-run` for real.
//
// A command takes one optional DIR (see DirArg), unless its ArgsUsage names a choice, or paths that it requires, as
// "FROM TO" does. Its Description is the long help, in which lines indented by two spaces are examples. Every flag
// goes to the last command named, so a subcommand lists all of its own. Help and completion read a flag's value from
// the backquotes in its usage: `FILE` is a path, and `text|json` a choice.
package cli
