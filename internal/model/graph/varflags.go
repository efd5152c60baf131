package graph

import (
	"strings"
)

// VariableFlags passes Options.VarFlags on to a plan of the unit. Terraform refuses a -var that the module does not
// declare, so such a one goes in the environment.
func (u *Unit) VariableFlags(flags []string) (args, env []string) {
	for _, flag := range flags {
		assignment, isVar := strings.CutPrefix(flag, "-var=")
		name, _, _ := strings.Cut(assignment, "=")
		if isVar && (u.Module == nil || u.Module.Variables()[name] == nil) {
			env = append(env, "TF_VAR_"+assignment)
		} else {
			args = append(args, flag)
		}
	}
	return args, env
}
