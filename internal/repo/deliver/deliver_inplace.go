package deliver

import (
	"bytes"
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/diff"
	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

func (d *delivery) inPlace(ctx context.Context) error {
	if d.plan.Empty() {
		return nil
	}
	tracker := newFileTracker(d.modeOnDisk)
	for _, step := range d.plan.Steps {
		if _, err := tracker.apply(step.Changes); err != nil {
			return err
		}
	}
	outcomes := tracker.net()
	originals, err := d.originals(outcomes)
	if err != nil {
		return err
	}
	outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool {
		return o.path == o.origin && o.mode == d.modeOnDisk(o.path) && bytes.Equal(o.data, originals[o.path].Data)
	})
	if err := d.record(outcomes, tracker); err != nil || len(outcomes) == 0 {
		return err
	}
	if d.DryRun {
		d.result.Diff, err = d.diffOnDisk(ctx, outcomes, originals)
		return err
	}
	edit := inplace.Edit{Files: fileEdits(outcomes, originals), Copies: d.result.Copies}
	if err := d.perform(ctx, &journal{Edit: edit}); err != nil {
		return err
	}
	d.warnOfIgnored(context.WithoutCancel(ctx), outcomes)
	return nil
}

func (d *delivery) modeOnDisk(name string) filemode.FileMode {
	info := d.disk.Lstat(name)
	switch {
	case d.IsOtherRepository(name):
		return filemode.Submodule
	case info == nil:
		return filemode.Empty
	}
	mode, err := filemode.NewFromOSFileMode(info.Mode())
	if err != nil {
		// A device or a pipe is as much in the way as a directory.
		return filemode.Dir
	}
	return mode
}

// originals reads the files that change, and refuses one that is no longer what the plan was made from.
func (d *delivery) originals(outcomes []outcome) (map[string]*inplace.Content, error) {
	originals := map[string]*inplace.Content{}
	for _, o := range outcomes {
		if o.origin == "" {
			continue
		}
		content, err := d.disk.Read(o.origin)
		if err != nil {
			return nil, err
		}
		if content == nil {
			return nil, inplace.Changed(o.origin)
		}
		if seen, err := d.Tree.Read(o.origin); err == nil && !content.IsLink() && !bytes.Equal(seen, content.Data) {
			return nil, inplace.Changed(o.origin)
		}
		originals[o.origin] = content
	}
	return originals, nil
}

// after is the file that an outcome leaves. It keeps the permissions of the original.
func (o outcome) after(original *inplace.Content) *inplace.Content {
	switch {
	case o.data == nil:
		return original
	case o.mode == filemode.Symlink:
		return &inplace.Content{Mode: fs.ModeSymlink, Data: o.data}
	case original != nil && !original.IsLink() && (original.Mode&0o100 != 0) == (o.mode == filemode.Executable):
		return &inplace.Content{Mode: original.Mode, Data: o.data}
	case o.mode == filemode.Executable:
		return &inplace.Content{Mode: 0o755, Data: o.data}
	}
	return &inplace.Content{Data: o.data}
}

func fileEdits(outcomes []outcome, originals map[string]*inplace.Content) []inplace.File {
	after := map[string]*inplace.Content{}
	for _, o := range outcomes {
		if _, written := after[o.origin]; !written {
			after[o.origin] = nil
		}
		after[o.path] = o.after(originals[o.origin])
	}
	delete(after, "")
	var files []inplace.File
	for _, name := range slices.Sorted(maps.Keys(after)) {
		files = append(files, inplace.File{Path: name, Before: originals[name], After: after[name]})
	}
	return files
}

// diffOnDisk shows the files as git would store them, which is how `git apply` reads them.
func (d *delivery) diffOnDisk(
	ctx context.Context, outcomes []outcome, originals map[string]*inplace.Content,
) (string, error) {
	conv := &converter{}
	if d.InGit() && d.Head() != "" {
		s, err := newSeries(d.Snapshot(ctx))
		if err != nil {
			return "", err
		}
		if conv, err = d.converter(ctx, s.config, s.objects.base, d.plan.Steps); err != nil {
			return "", err
		}
	}
	files := make([]diff.File, len(outcomes))
	for i, o := range outcomes {
		if o.origin != "" {
			old := version{o.origin, d.modeOnDisk(o.origin), originals[o.origin].Data}
			files[i].Old = diff.Side{Path: o.origin, Mode: old.mode, Data: conv.stored(o.origin, old)}
		}
		if o.data != nil {
			files[i].New = diff.Side{Path: o.path, Mode: o.mode, Data: conv.stored(o.path, o.version)}
		} else if o.path != "" {
			files[i].New = diff.Side{Path: o.path, Mode: o.mode, Data: files[i].Old.Data}
		}
	}
	return diff.Unified(files, "")
}

// warnOfIgnored names the new files that a later `git add` would silently leave out.
func (d *delivery) warnOfIgnored(ctx context.Context, outcomes []outcome) {
	var created []string
	for _, o := range outcomes {
		if o.path != "" && o.path != o.origin {
			created = append(created, o.path)
		}
	}
	if ignored := d.WouldIgnore(ctx, created); len(ignored) > 0 {
		d.result.Warnings = append(d.result.Warnings,
			diag.Warnf("ignored-new-file", "Git ignores files that are part of the change",
				"%s\nAdd them with `git add --force` when you commit.", git.Listed(ignored)))
	}
}
