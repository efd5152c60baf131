package state

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// move copies every workspace that needs it. Nothing is written unless all of them can be.
func (t *transfer) move(ctx context.Context) error {
	pairs, err := t.readAll(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(pairs, func(p pair) bool { return p.verdict == conflict }); i >= 0 {
		return t.conflict(pairs[i])
	}
	for _, p := range pairs {
		if err := t.settle(ctx, p); err != nil {
			return err
		}
	}
	if len(t.pins) > 0 {
		if t.Status = Moved; len(t.copied.Workspaces) == 0 {
			t.Status = NoState
		}
	}
	return nil
}

// settle brings one workspace's copy up to its source, and notes that in the record.
func (t *transfer) settle(ctx context.Context, p pair) error {
	recorded := t.copied.Workspaces[p.workspace]
	if len(t.pins) == 0 && p.verdict == settled && (p.source.vacant() || recorded.Digest == p.source.snapshot().Digest) {
		return nil
	}
	// A first apply holds its lock before it has written any state, so even an empty key is asked.
	for _, side := range []*store{t.from, t.to} {
		if err := side.requireUnlocked(ctx, p.workspace); err != nil {
			return err
		}
	}
	if p.verdict != settled {
		if err := t.write(ctx, p); err != nil {
			return err
		}
	}
	if err := t.requireUnchanged(ctx, p); err != nil {
		return err
	}
	if !p.source.vacant() {
		t.copied.Workspaces[p.workspace], t.Status = p.source.snapshot(), CaughtUp
	}
	return nil
}

// write pushes the source, and reads it back.
func (t *transfer) write(ctx context.Context, p pair) error {
	if err := t.journal().add(p.workspace, p.source.snapshot().Digest); err != nil {
		return err
	}
	release, err := shield(t.to.localFile(p.workspace), t.from.localFile(p.workspace))
	defer release()
	if err != nil {
		return err
	}
	if p.verdict == fresh {
		// Without -force, Terraform itself refuses a state that somebody put there meanwhile.
		if err := t.to.push(ctx, p.workspace, p.source, false); err != nil {
			return err
		}
	}
	found, err := t.to.pull(ctx, p.workspace)
	// A remote backend gives a first push a lineage of its own, and keeps that of a second.
	if ours := found.content == p.source.content || p.verdict == behind && found.content == p.copy.content; err == nil && ours && !found.is(p.source) {
		if err = t.to.push(ctx, p.workspace, p.source, true); err == nil {
			found, err = t.to.pull(ctx, p.workspace)
		}
	}
	if err == nil && !found.is(p.source) {
		return halt{Occupied, t.To + in(p.workspace) + " does not read back as it was written, so something else may be writing to it. Run state move again."}
	}
	return err
}

func (d document) is(other document) bool {
	return d.lineage == other.lineage && d.content == other.content
}

// requireUnchanged finds an apply that began during the copy.
func (t *transfer) requireUnchanged(ctx context.Context, p pair) error {
	if p.verdict != settled {
		if err := t.from.requireUnlocked(ctx, p.workspace); err != nil {
			return err
		}
	}
	again, err := t.from.pull(ctx, p.workspace)
	if err == nil && !again.is(p.source) && (!again.vacant() || !p.source.vacant()) {
		return halt{Stale, t.From + in(p.workspace) + " changed during the copy. Run state move again."}
	}
	return err
}

// journal is the file in which this clone lists what it pushed to one key. It lets a rerun know its own
// copy after the source has moved on, where no commit has recorded it. The empty journal holds nothing.
type journal string

func (t *transfer) journal() journal {
	if t.options.GitDir == "" {
		return ""
	}
	return journal(filepath.Join(t.options.GitDir, "tfrewire", "state-copies-v1", fmt.Sprintf("%x", sha256.Sum256([]byte(t.To)))))
}

func (j journal) has(workspace, digest string) bool {
	lines, _ := os.ReadFile(string(j))
	return slices.Contains(strings.Split(string(lines), "\n"), digest+" "+workspace)
}

func (j journal) add(workspace, digest string) error {
	if j == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(j)), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(string(j), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + digest + " " + workspace + "\n")
	return errors.Join(err, file.Close())
}
