package tool

import (
	"cmp"
	"context"
	"encoding/json"
)

// WorkingDir asks Terragrunt where it runs Terraform for the unit in dir: there, or somewhere in its cache.
func (t *Tools) WorkingDir(ctx context.Context, dir string, env []string) (string, error) {
	d, err := t.terragrunt(ctx)
	if err != nil {
		return "", err
	}
	args := []string{"info", "print"}
	if d.oldInfo {
		args = []string{"terragrunt-info"}
	}
	result, err := t.runTerragrunt(ctx, d, Command{Dir: dir, Env: env, Args: args})
	if err != nil {
		return "", err
	}
	document, err := result.JSON(func(fields map[string]json.RawMessage) bool {
		return fields["working_dir"] != nil || fields["WorkingDir"] != nil
	})
	if err != nil {
		return "", err
	}
	var info struct {
		Current string `json:"working_dir"`
		Old     string `json:"WorkingDir"`
	}
	err = json.Unmarshal(document, &info)
	return cmp.Or(info.Current, info.Old), err
}
