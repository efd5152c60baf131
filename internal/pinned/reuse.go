package pinned

import (
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/convert"
	"github.com/tfrewire/tfrewire/internal/diag"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// The titles of the commits that follow the bridges and threads of a release.
var closingTitles = []string{convert.ContractTitle, repointTitle}

// history is the commits that one conversion made.
type history struct {
	// base is the commit that it started from, and bridged the last that still has the blocks.
	base, bridged string
}

// reuse finds the versions that an earlier run converted. Each is then read as that run left it before it
// removed the blocks: with bridges, from which later units are wired like any others.
func (c *converter) reuse() error {
	var changes []tree.Change
	mounts := c.all()
	for _, found := range mounts {
		for _, ref := range c.candidates(found, mounts) {
			tip, err := found.clone.Resolve(c.ctx, ref)
			if err != nil {
				continue
			}
			past, err := c.historyOf(found, tip)
			if err != nil {
				return err
			}
			c.spent[found.clone] = c.spent[found.clone] || past.base != tip || tip == found.commit
			if past.base != found.commit || tip == found.commit || found.ref == "" {
				continue
			}
			read, err := c.adopt(found, version{found.clone, ref}, tip, past.bridged)
			if changes = append(changes, read...); err != nil {
				return err
			}
			break
		}
	}
	return c.reload(changes)
}

// candidates are the refs that may hold a conversion of a version: the tag, and then the commits that units
// were pointed at. A tag that is new asks for a new version.
func (c *converter) candidates(found *mount, mounts []*mount) []string {
	var refs []string
	if tag := c.release.Tag; tag != "" {
		if _, err := found.clone.Resolve(c.ctx, tag); err != nil {
			return nil
		}
		refs = append(refs, tag)
	}
	for _, other := range mounts {
		if other.clone == found.clone && other != found && other.ref == other.commit {
			refs = append(refs, other.ref)
		}
	}
	return refs
}

func (c *converter) adopt(found *mount, next version, tip, bridged string) ([]tree.Change, error) {
	old, err := c.readCommit(c.ctx, found.version, bridged)
	if err != nil {
		return nil, err
	}
	converted, err := c.readCommit(c.ctx, next, tip)
	why := "the version " + next.ref + " was made without that change. Give --module-tag a new name."
	c.options.Pins.Frozen[found.dir()], c.options.Pins.Frozen[next.dir()] = why, why
	c.options.Pins.Next[found.dir()] = convert.Version{Ref: next.ref, Dir: next.dir(), Untagged: next.ref == tip}
	c.made = append(c.made, made{dir: next.dir(), notes: diag.List{diag.Warnf("reused-version", "A converted version is reused",
		"%s has %s from an earlier run. Push it before this branch, if it is not pushed yet.", found.clone.Dir, next.ref).With(diag.Note)}})
	return append(old, converted...), err
}

// historyOf walks down from tip, through the commits that convert wrote, to a version or to the first other commit.
func (c *converter) historyOf(found *mount, tip string) (history, error) {
	past := history{base: tip}
	for past.base != found.commit {
		info, err := found.clone.Commit(c.ctx, past.base)
		if err != nil {
			return past, err
		}
		if len(info.Parents) != 1 || !strings.Contains(info.Message, "tfrewire ") {
			break
		}
		closes := slices.ContainsFunc(closingTitles, func(title string) bool { return strings.HasPrefix(info.Message, title) })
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
