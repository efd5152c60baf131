package wireregion

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/region"
)

// probe is a repository in which each home has a copy, in a region that does not exist.
type probe struct {
	graph *graph.Graph
	// dirs gives the directory of each home's copy. Its last name is that of the region.
	dirs map[*home]string
}

func (s *survey) probe(files *tree.Tree) probe {
	p := probe{dirs: map[*home]string{}}
	var copies []tree.Change
	for i, h := range s.homes {
		p.dirs[h] = path.Join(path.Dir(h.dir), imaginaryRegion(h.region, i))
		for _, name := range files.Files(h.dir) {
			change := tree.Change{Path: path.Join(p.dirs[h], tree.Rel(h.dir, name)), Link: files.Readlink(name)}
			if change.Link == "" {
				// A file that cannot be read is an empty one, which the report then cannot vouch for.
				data, _ := files.Read(name)
				change.Data = append([]byte{}, data...)
			}
			// The home's own files, such as region.hcl and region.tfvars, are those that a new region writes anew.
			isUnits := s.graph.Unit(h.dir) != nil && path.Base(name) != region.File
			if path.Dir(name) == h.dir && !isUnits && change.Link == "" {
				change.Data = renamed(change.Data, h, p.region(h))
			}
			copies = append(copies, change)
		}
	}
	p.graph = s.graph.Reload(files.With(copies))
	return p
}

// setsStateRegion matches a line such as state_region = "us-east-1", which a new region has as it is.
var setsStateRegion = regexp.MustCompile(`(?i)^[\s"]*[\w-]*(state|backend)[\w-]*[\s"]*[=:]`).MatchString

// renamed gives a file of a home as another region would have it.
func renamed(data []byte, h *home, name string) []byte {
	replacer := strings.NewReplacer(h.region, name, h.value, name)
	text := []byte{}
	for line := range strings.Lines(string(data)) {
		if !setsStateRegion(line) {
			line = replacer.Replace(line)
		}
		text = append(text, line...)
	}
	return text
}

// imaginaryRegion has the form of its cloud's names, since a root may find the region in its path by that.
func imaginaryRegion(like string, n int) string {
	digit := strconv.Itoa(9 - n%4)
	letter := string(rune('a' + n/4%26))
	switch region.CloudOf(like) {
	case region.Google:
		return "asia-north" + strconv.Itoa(90+n)
	case region.Azure:
		return []string{"north", "south", "east", "west"}[n/4%4] + "asia" + digit
	}
	return "z" + letter + "-south-" + digit
}

func (p probe) region(h *home) string { return path.Base(p.dirs[h]) }

// twin gives the copy of a unit, or nil.
func (p probe) twin(m member) *graph.Unit {
	return p.graph.Unit(path.Join(p.dirs[m.home], tree.Rel(m.home.dir, m.Dir)))
}

// following lists the titles of the carriers that have the copy's region there.
func (p probe) following(m member) []string {
	twin := p.twin(m)
	if twin == nil {
		return nil
	}
	var titles []string
	for _, c := range carriersOf(p.graph, twin) {
		if regionIn(knownText(c.value)) == p.region(m.home) {
			titles = append(titles, c.title)
		}
	}
	return titles
}
