package release

import (
	"context"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/clones"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// history is the commits that one conversion made.
type history struct {
	// base is the commit that it started from, and bridged the last that still has the blocks.
	base, bridged string
}

// reuse finds the versions that an earlier run converted. Each is then read as that run left it before it
// removed the blocks: with bridges, from which later units are wired like any others.
func (c *converter) reuse(ctx context.Context) error {
	var mounted []tree.Change
	mounts := c.view.Mounts()
	for _, mount := range mounts {
		for _, ref := range c.candidates(ctx, mount, mounts) {
			tip, err := mount.Clone.Resolve(ctx, ref)
			if err != nil {
				continue
			}
			past, err := historyOf(ctx, mount, tip)
			if err != nil {
				return err
			}
			isConversion := past.base != tip
			if isConversion || tip == mount.Commit {
				c.tagUsed[mount.Clone] = true
			}
			if !isConversion || past.base != mount.Commit || mount.Ref == "" {
				continue
			}
			files, err := c.mountEarlier(ctx, mount, clones.Version{Clone: mount.Clone, Ref: ref}, tip, past.bridged)
			if err != nil {
				return err
			}
			mounted = append(mounted, files...)
			break
		}
	}
	return c.view.Update(ctx, mounted)
}

// mountEarlier mounts the old version as an earlier run had bridged it, and the new one that it released at tip.
func (c *converter) mountEarlier(
	ctx context.Context, mount *clones.Mount, next clones.Version, tip, bridged string,
) ([]tree.Change, error) {
	old, err := c.view.MountCommit(ctx, mount.Version, bridged)
	if err != nil {
		return nil, err
	}
	converted, err := c.view.MountCommit(ctx, next, tip)
	if err != nil {
		return nil, err
	}
	why := "the version " + next.Ref + " was made without that change. Give --module-tag a new name."
	c.options.Refs.Frozen[mount.Dir()] = why
	c.options.Refs.Frozen[next.Dir()] = why
	c.options.Refs.Next[mount.Dir()] = convert.Version{Ref: next.Ref, Dir: next.Dir(), Untagged: next.Ref == tip}

	note := diag.Warnf("reused-version", "A converted version is reused",
		"%s has %s from an earlier run. Push it before this branch, if it is not pushed yet.",
		mount.Clone.Dir, next.Ref)
	c.versions = append(c.versions, newVersion{dir: next.Dir(), notes: diag.List{note.With(diag.Note)}})
	return append(old, converted...), nil
}

// candidates are the refs that may hold a conversion of a version: the tag, and then the commits that units
// were pointed at. A tag that is new asks for a new version.
func (c *converter) candidates(ctx context.Context, mount *clones.Mount, mounts []*clones.Mount) []string {
	var refs []string
	if tag := c.release.Tag; tag != "" {
		if _, err := mount.Clone.Resolve(ctx, tag); err != nil {
			return nil
		}
		refs = append(refs, tag)
	}
	for _, other := range mounts {
		if other.Clone == mount.Clone && other != mount && other.Ref == other.Commit {
			refs = append(refs, other.Ref)
		}
	}
	return refs
}

// historyOf walks down from tip, through the commits that convert wrote, to a version or to the first other commit.
func historyOf(ctx context.Context, mount *clones.Mount, tip string) (history, error) {
	past := history{base: tip}
	for past.base != mount.Commit {
		info, err := mount.Clone.Commit(ctx, past.base)
		if err != nil {
			return past, err
		}
		ours, closes := readStep(info.Message)
		if len(info.Parents) != 1 || !ours {
			break
		}
		if closes && past.bridged != "" {
			// These are two conversions, one on top of the other, and no commit has all their bridges.
			break
		}
		if !closes && past.bridged == "" {
			past.bridged = past.base
		}
		past.base = info.Parents[0]
	}
	if past.bridged == "" {
		past.bridged = past.base
	}
	return past, nil
}

// readStep reports whether tfrewire wrote a commit, and whether it is one that follows a release's bridges and threads.
func readStep(message string) (ours, closes bool) {
	if trailers, found := deliver.ReadTrailers(message); found {
		return trailers.Kind != "", trailers.Kind == plan.Contract || trailers.Kind == plan.Repoint
	}
	// The first release wrote no trailers. These are its words, which stay whatever ours become.
	closes = strings.HasPrefix(message, "Remove ") ||
		strings.HasPrefix(message, "Call the converted versions of pinned modules")
	return strings.Contains(message, "tfrewire "), closes
}
