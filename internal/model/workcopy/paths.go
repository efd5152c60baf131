package workcopy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// locate gives the path of the tree that a text leads to, and the highest directory on the way. Of a text that is
// unknown in part, it takes the directory that is known. It gives false for a path that no copy affects.
func (s *Survey) locate(text string, where hcl.Range) (read, bool) {
	if known, unknown := eval.Split(text); len(unknown) > 0 {
		if known[0] == "" {
			return read{}, false
		}
		text = path.Dir(known[0] + "x")
	}
	// "${path.cwd}/../a" climbs as "../a" does.
	if rest, ok := strings.CutPrefix(text+"/", s.files.Abs(s.root)+"/"); ok {
		text = "./" + rest
	}
	r := read{path: s.files.Join(s.root, text), where: where}
	switch {
	case text == "" || strings.HasPrefix(text, "~"):
		return read{}, false
	case tree.IsAbs(text):
		r.top = r.path
		return r, !tree.Outside(r.path)
	}
	r.top = s.root
	for name := range strings.SplitSeq(path.Clean(text), "/") {
		if name == ".." {
			r.top = path.Join(r.top, name)
		}
	}
	return r, true
}

// read notes a path that is certainly read, whether or not anything is there today.
func (s *Survey) read(text string, where hcl.Range) {
	r, affected := s.locate(text, where)
	if affected {
		s.add(r)
	}
	if eval.KnownText(text) {
		return
	}
	if !affected {
		s.warnOfPath(text, where)
		return
	}
	// file("conf/${unknown}") may name any hidden file there.
	pattern := s.files.Join(s.root, text)
	s.addHidden(r, func(name string) bool { return eval.CouldEqual(pattern, name) })
}

func (s *Survey) add(r read) {
	if tree.Outside(r.top) {
		s.faults = append(s.faults, fault(OutsideRepository, r.where, "Bring it into the repository.",
			"It reaches %s by way of a directory outside the repository, which a unit cannot have copied.", r.path))
		return
	}
	// What Terraform keeps for itself is made anew in each working directory.
	if slices.ContainsFunc(strings.Split(r.path, "/"), tree.IsCache) {
		return
	}
	s.reads = append(s.reads, r)
	s.readLink(r.path)
}

// readLink notes where a link leads. Terragrunt copies again only when something below the top has changed.
func (s *Survey) readLink(name string) {
	if target, err := s.files.Resolve(name); err == nil && target != name && !tree.Outside(target) {
		top := above(s.root, target)
		s.reads = append(s.reads, read{path: top, top: top, where: hcl.Range{Filename: name}})
	}
}

// addHidden notes the hidden files and directories below a directory that hold a file which passes a test.
func (s *Survey) addHidden(dir read, wanted func(name string) bool) {
	if tree.Outside(dir.top) {
		return
	}
	// entry is the highest hidden name on the way, or "".
	var walk func(name, entry string) bool
	walk = func(name, entry string) bool {
		for _, child := range s.files.List(name) {
			below := path.Join(name, child.Name)
			first := entry == "" && hidden(child.Name)
			switch {
			case tree.IsCache(child.Name) || child.Name == ".git" && !wanted(path.Join(below, "HEAD")):
			case first && (wanted(below) || child.Kind == tree.Dir && walk(below, below)):
				s.add(read{path: below, top: dir.top, where: dir.where})
			case first:
			case child.Kind == tree.Dir:
				if walk(below, entry) {
					return true
				}
			case entry != "" && wanted(below):
				return true
			}
		}
		return false
	}
	walk(dir.path, "")
}

var wordBreak = regexp.MustCompile(`[\s"'=;:,&|<>()]+`)

// mention notes the paths in a text that a provider or a command may read. meant says that the text is likely to
// be a path, and so counts even if a build has yet to make the file.
func (s *Survey) mention(text string, meant bool, where hcl.Range) {
	words := wordBreak.Split(text, -1)
	if len(words) > 1 && !strings.Contains(text, "\n") && eval.KnownText(text) {
		// The name of a file may have spaces, as may that of the checkout.
		if r, affected := s.locate(text, where); affected && s.files.Stat(r.path) != tree.Missing {
			words = []string{text}
		}
	}
	for _, word := range words {
		r, affected := s.locate(word, where)
		// replace(name, "..", ".") names no directory.
		if !affected || !meant && strings.Trim(word, "./") == "" {
			continue
		}
		switch kind := s.files.Stat(r.path); {
		case slices.Contains(strings.Split(r.path, "/"), ".git"):
		case kind == tree.Missing && meant && (len(words) == 1 || !tree.Outside(r.top)):
			// The copy must start high enough. Hidden output, such as .build/app.zip, is made in the copy.
			r.path = r.top
			s.add(r)
		case kind == tree.Dir && !tree.Within(r.path, s.root) && eval.KnownText(word):
			// A chart has its .helmignore, and the context of an image its .dockerignore.
			s.add(r)
			s.addHiddenIfAny(r)
		case kind != tree.Missing:
			s.add(r)
		}
	}
}

// addHiddenIfAny takes all the hidden files of a directory with one glob, if it has any.
func (s *Survey) addHiddenIfAny(dir read) {
	before := len(s.reads)
	s.addHidden(dir, func(name string) bool { return !slices.Contains(housekeeping, path.Base(name)) })
	if len(s.reads) > before && !s.holdsCode(dir.path) {
		dir.whole = true
		s.reads = append(s.reads[:before], dir)
	}
}

// housekeeping are the hidden files that mean nothing to what reads their directory.
var housekeeping = []string{".gitignore", ".gitkeep", ".keep", ".DS_Store", LockFile}

// holdsCode reports whether Terraform may be run in or below a directory. A glob for all that is hidden there would
// copy .terraform.
func (s *Survey) holdsCode(dir string) bool {
	return slices.ContainsFunc(s.files.Files(dir), func(name string) bool { return strings.HasSuffix(name, ".tf") }) ||
		tree.Within(dir, s.root)
}
