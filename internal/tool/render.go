package tool

import (
	"context"
	"os"
	"path/filepath"
)

// Render gives the configuration of the unit in dir as JSON, with its commands run and its secrets read. Never log it.
func (t *Tools) Render(ctx context.Context, dir string) ([]byte, error) {
	d, err := t.terragrunt(ctx)
	if err != nil {
		return nil, err
	}
	if !d.legacy {
		result, err := t.run(ctx, d.program, d.environ(t.env), Command{Dir: dir, Args: []string{"render", "--json"}})
		if err != nil {
			return nil, err
		}
		return result.JSON(HasFields("inputs", "locals"))
	}
	private, err := os.MkdirTemp("", "tfrewire-render-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(private) }()
	out := filepath.Join(private, "config.json")
	if _, err := t.run(ctx, d.program, d.environ(t.env), Command{Dir: dir, Args: []string{"render-json", "--terragrunt-json-out", out}}); err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}
