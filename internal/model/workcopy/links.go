package workcopy

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// brokenLink finds a link below a directory that Terragrunt cannot copy. It follows every link that is not hidden,
// whether or not git ignores it.
func (s *Surveyor) brokenLink(top string) *Fault {
	return s.brokenLinks.Get(top, func() *Fault { return s.brokenLinkIn(top, nil) })
}

// brokenLinkIn is given the links that were followed to get to dir.
func (s *Surveyor) brokenLinkIn(dir string, followed []string) *Fault {
	broken := func(name, what string) *Fault {
		return new(fault(BrokenLink, hcl.Range{Filename: name}, "Repair or delete the link.",
			"The link %s %s. It lies in what the unit must copy, and Terragrunt fails on it.", name, what))
	}
	for _, entry := range s.files.List(dir) {
		if entry.Kind == tree.File || hidden(entry.Name) || entry.Name == tree.Mounts {
			continue
		}
		name, way := path.Join(dir, entry.Name), followed
		if entry.Kind == tree.Link {
			target, err := s.files.Resolve(name)
			switch kind := s.files.Stat(name); {
			case err != nil || kind == tree.Missing:
				return broken(name, "leads to nothing")
			case kind != tree.Dir || tree.Outside(target):
				continue
			case tree.Within(target, name) || slices.Contains(followed, name):
				return broken(name, "leads back to a directory that holds it")
			}
			name, way = target, append(slices.Clip(followed), name)
		}
		if found := s.brokenLinkIn(name, way); found != nil {
			return found
		}
	}
	return nil
}
