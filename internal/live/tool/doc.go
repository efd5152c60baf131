// Package tool runs the user's own terragrunt, and tofu or terraform.
//
// A run never prompts, and never lets Terragrunt create or reconfigure a state bucket. It acts on the one
// directory that it is given, whatever the environment says. An error quotes the end of stderr and never
// stdout, which may hold state. When its context ends, the process and its children are interrupted, so
// that they can release their locks, and are killed if they linger.
//
// Children have their own process group, so Ctrl-C reaches them only through the context: callers derive
// theirs from signal.NotifyContext.
package tool
