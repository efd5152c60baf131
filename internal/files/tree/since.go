package tree

import (
	"bytes"
	"path"
	"slices"
)

// Delta is how one view of a checkout differs from another.
type Delta struct {
	// Edited holds the files that both have with other content, and Replaced the names that only one has.
	Edited, Replaced []string
	// SameNames says that Files gives the same in both.
	SameNames bool
}

// Since compares t with a view that it was made from by With. It reports false for a view of another checkout.
func (t *Tree) Since(earlier *Tree) (Delta, bool) {
	delta := Delta{SameNames: t.listed == earlier.listed}
	if t.disk != earlier.disk {
		return delta, false
	}
	for dir := range earlier.dirs {
		if _, ok := t.dirs[dir]; !ok {
			return delta, false
		}
	}
	for name := range earlier.files {
		if _, ok := t.files[name]; !ok && t.Lstat(name) != Missing {
			return delta, false
		}
	}
	for dir, now := range t.dirs {
		for _, entry := range slices.Concat(earlier.list(dir), now) {
			if earlier.kind(dir, entry.Name) != t.kind(dir, entry.Name) {
				delta.Replaced = append(delta.Replaced, path.Join(dir, entry.Name))
			}
		}
	}
	for name, now := range t.files {
		was, planned := earlier.files[name]
		if !planned {
			was = &Change{}
		}
		switch {
		case now.Link != was.Link || now.From != was.From:
			delta.Replaced = append(delta.Replaced, name)
		case !planned || !bytes.Equal(was.Data, now.Data):
			delta.Edited = append(delta.Edited, name)
		}
	}
	return delta, true
}
