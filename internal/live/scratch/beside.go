package scratch

import "context"

// Beside gives a further workdir of the same worker, for a version that must be shown at the same time as this
// one's. It is deleted with this one.
func (w *Workdir) Beside(name string) *Workdir { return w.space.newWorkdir(w.File("beside-" + name)) }

// WorkingDir gives the directory in which Terragrunt runs Terraform for a unit of the version that is shown.
func (w *Workdir) WorkingDir(ctx context.Context, unit string, env []string) (string, error) {
	return w.space.Tools.WorkingDir(ctx, w.Path(unit), append(w.Env(), env...))
}
