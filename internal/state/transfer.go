package state

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/graph"
	"github.com/tfrewire/tfrewire/internal/tool"
)

// halt is an error that gives a unit a status other than Failed.
type halt struct {
	status Status
	detail string
}

func (h halt) Error() string { return h.detail }

// transfer is the work on one unit's two keys.
type transfer struct {
	*job
	graph    *graph.Graph
	options  Options
	from, to *store
}

// run opens both keys and does the work. It gives an error only for a failure that is not the state's own.
func (t *transfer) run(ctx context.Context, work func(*transfer, context.Context) error) error {
	if t.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.options.Timeout)
		defer cancel()
	}
	if t.Status == Blocked {
		return nil
	}
	private, err := os.MkdirTemp("", "tfrewire-state-")
	if err == nil {
		defer func() { _ = os.RemoveAll(private) }()
		if err = t.open(ctx, private); err == nil {
			err = work(t, ctx)
		}
	}
	if stop, ok := errors.AsType[halt](err); ok {
		t.Status, t.Detail = stop.status, stop.detail
		return nil
	}
	if err != nil {
		t.Status, t.Detail = Failed, err.Error()
	}
	return err
}

func (t *transfer) open(ctx context.Context, private string) error {
	current, view, err := t.resolve(ctx)
	if err != nil {
		return err
	}
	pinned := len(t.pins) > 0
	other, err := current.translated(t.copied.Settings, pinned)
	if err != nil {
		return err
	}
	if !pinned {
		current, other = other, current
	}
	if t.from, err = t.store(ctx, filepath.Join(private, "from"), t.From, current, view); err != nil {
		return err
	}
	t.to, err = t.store(ctx, filepath.Join(private, "to"), t.To, other, view)
	return err
}

func (t *transfer) store(ctx context.Context, dir, name string, backend settings, view cty.Value) (*store, error) {
	env, err := t.environment()
	if err != nil {
		return nil, err
	}
	code, err := t.code(backend, view)
	if err != nil {
		return nil, err
	}
	s := &store{tools: t.options.Tools, name: name, command: tool.Command{Dir: dir, Env: env, Binary: eval.Text(t.unit.Own.Scalar("terraform_binary"))}}
	if t.unit.Backend.Type == "local" {
		local := t.runnable(backend, "")
		s.file, s.workspaceDir = local.text("path"), local.text("workspace_dir")
	}
	return s, s.open(ctx, code)
}

// workspaces lists those whose state is at another place under the new key.
func (t *transfer) workspaces(ctx context.Context) ([]string, error) {
	if t.from.file != "" && t.from.workspaceDir == t.to.workspaceDir {
		return []string{backend.DefaultWorkspace}, nil
	}
	names, err := t.from.workspaces(ctx)
	if kind := t.unit.Backend.Type; kind == "remote" || kind == "cloud" {
		if len(names) > 1 {
			return nil, halt{Blocked, "The backend selects several workspaces by prefix or tags. Rename them there, and remove the pin by hand."}
		}
		return []string{backend.DefaultWorkspace}, err
	}
	names = slices.AppendSeq(append(names, backend.DefaultWorkspace), maps.Keys(t.copied.Workspaces))
	slices.Sort(names)
	return slices.Compact(names), err
}

// verdict is what the two keys of one workspace call for.
type verdict uint8

const (
	// settled needs no write: there is no state, or the copy is there, and may since have moved on alone.
	settled verdict = iota
	fresh
	// behind is a destination that holds a copy and nothing else, perhaps of an earlier source or under another lineage.
	behind
	conflict
)

// pair is both sides of one workspace.
type pair struct {
	workspace    string
	source, copy document
	verdict      verdict
}

func (t *transfer) read(ctx context.Context, workspace string) (pair, error) {
	p := pair{workspace: workspace}
	var err error
	if p.source, err = t.from.pull(ctx, workspace); err != nil {
		return p, err
	}
	p.copy, err = t.to.pull(ctx, workspace)
	p.verdict = t.judge(p)
	return p, err
}

func (t *transfer) judge(p pair) verdict {
	recorded, copied := t.copied.Workspaces[p.workspace], p.copy.digest(p.source.lineage)
	switch {
	case p.source.vacant() && (p.copy.vacant() || len(t.pins) == 0):
		return settled
	case p.source.vacant():
		return conflict
	case p.copy.vacant():
		return fresh
	case p.copy.lineage == p.source.lineage && (p.copy.content == p.source.content || recorded.Digest == p.source.snapshot().Digest):
		return settled
	case p.copy.content == p.source.content || copied == recorded.Digest || t.journal().has(p.workspace, copied):
		return behind
	}
	return conflict
}

func (t *transfer) conflict(p pair) error {
	if len(t.pins) > 0 {
		return halt{Occupied, fmt.Sprintf("%s%s holds a different state, which was left as it is. Find out whose it is, and remove it or change the key.", t.To, in(p.workspace))}
	}
	return halt{Diverged, fmt.Sprintf("Both keys%s have changed since the copy (serial %d at the old, %d at the new), and neither was touched. "+
		"Import into the new state what only the old one has, and then delete the old one.", in(p.workspace), p.source.serial, p.copy.serial)}
}

func in(workspace string) string {
	if workspace == backend.DefaultWorkspace {
		return ""
	}
	return " in the workspace " + workspace
}

// check says whether the copy still holds all that the source does.
func (t *transfer) check(ctx context.Context) error {
	pairs, err := t.readAll(ctx)
	for _, p := range pairs {
		switch p.verdict {
		case conflict:
			return t.conflict(p)
		case fresh:
			err = cmp.Or[error](err, halt{Stale, "The new key" + in(p.workspace) + " holds no state, and the old one does. Run state move again."})
		case behind:
			err = cmp.Or[error](err, halt{Stale, fmt.Sprintf("The old key%s was applied to after the copy (serial %d, copied at %d). Run state move again to catch up.",
				in(p.workspace), p.source.serial, t.copied.Workspaces[p.workspace].Serial)})
		case settled:
		}
	}
	return err
}

func (t *transfer) readAll(ctx context.Context) ([]pair, error) {
	workspaces, err := t.workspaces(ctx)
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for _, workspace := range workspaces {
		p, err := t.read(ctx, workspace)
		if err != nil {
			return nil, err
		}
		if pairs = append(pairs, p); workspace != backend.DefaultWorkspace && !p.source.vacant() {
			t.Workspaces = append(t.Workspaces, workspace)
		}
	}
	return pairs, nil
}
