package references

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

var (
	ciFile = regexp.MustCompile(`^\.git(hub|lab)/.*\.ya?ml$|(^|/)action\.ya?ml$|\.gitlab-ci\.ya?ml$`)
	// globsKey holds a list of patterns, and pathKey one path, even if that is a single word.
	globsKey = regexp.MustCompile(`^((exclude-)?paths(-ignore)?|changes|exists|directories|a(ny|ll)-globs?-to-.*)$`)
	pathKey  = regexp.MustCompile(`(?i)(^|[-_])(dirs?|directory|directories|paths?|root|folders?|local)$`)
	// textKey holds what may look like a path and is none: a name, a branch, the key of a state or of a cache.
	textKey = regexp.MustCompile(`(?i)^(run-name|description|title|message|body|environment|branches(-ignore)?|` +
		`tags(-ignore)?|refs?|only|except|concurrency|group|resource_group|image|stages?|needs|extends|labels|if|` +
		`repository|project|restore-keys|url)$|(^|[-_])(name|key|prefix|branch|address)$`)
	scriptKey = regexp.MustCompile(`^(run|script|before_script|after_script)$`)
)

// ciFixer rewrites one CI file.
type ciFixer struct {
	*moves
	*yamlFile
}

func (m *moves) fixCI(src []byte) ([]byte, error) {
	y, err := parseYAML(src)
	if err != nil {
		return nil, err
	}
	for _, document := range y.documents {
		ciFixer{m, y}.walk(document, "", ".")
	}
	return y.bytes()
}

// walk visits the value of a key. dir is where a script there would run, or "" if that is not known.
func (c ciFixer) walk(node *yaml.Node, key, dir string) {
	switch {
	case scriptKey.MatchString(key) && node.Kind != yaml.MappingNode:
		c.fixScript(node, &dir)
	case node.Kind == yaml.ScalarNode:
		if !textKey.MatchString(key) {
			root := "."
			c.fixText(node, &root, pathKey.MatchString(key))
		}
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			if item.Kind == yaml.ScalarNode && globsKey.MatchString(key) && !strings.Contains(item.Value, "$") {
				c.fixGlob(node, item, key)
			} else {
				c.walk(item, key, dir)
			}
		}
	// include: { project: acme/ci, file: stage/db/plan.yml } names a file of another repository.
	case node.Kind == yaml.MappingNode && (member(node, "project").Value == "" || member(node, "file").Kind == 0):
		dir = workingDir(node, dir)
		for pair := range slices.Chunk(node.Content, 2) {
			c.walk(pair[1], pair[0].Value, dir)
		}
	}
}

// workingDir gives the directory that a step, a job or a workflow sets, or else the one around it.
func workingDir(mapping *yaml.Node, outer string) string {
	const key = "working-directory"
	written := cmp.Or(member(mapping, key).Value, member(member(member(mapping, "defaults"), "run"), key).Value)
	if written == "" {
		return outer
	}
	written = rootVariable.ReplaceAllString(written, "./")
	if strings.Contains(written, "$") || tree.IsAbs(written) {
		return ""
	}
	return path.Clean(written)
}

// fixScript follows a script's lines in order, since a cd in one holds for the next.
func (c ciFixer) fixScript(node *yaml.Node, dir *string) {
	if node.Kind == yaml.ScalarNode {
		c.fixText(node, dir, false)
	}
	for _, line := range node.Content {
		c.fixScript(line, dir)
	}
}

var globParts = regexp.MustCompile(`^(!?(?:\.?/)?)(.*?)(/?)$`)

// fixGlob respells an item of a list of patterns. Further ones go right below it, since the order decides negations.
func (c ciFixer) fixGlob(list, item *yaml.Node, key string) {
	parts := globParts.FindStringSubmatch(item.Value)
	if parts == nil || parts[2] == "" {
		return
	}
	var neighbours, values []string
	for _, value := range texts(list)[slices.Index(list.Content, item)+1:] {
		other := globParts.FindStringSubmatch(value)
		if other == nil || other[1] != parts[1] {
			break
		}
		neighbours = append(neighbours, other[2])
	}
	matches := matchesFilter
	switch {
	case key == "directories":
		matches = func(glob, name string) bool { return matchesFile(glob, path.Dir(name)) }
	case !strings.ContainsAny(parts[2], "*?["):
		matches = matchesOrHolds
	}
	for _, glob := range c.respell(parts[2], neighbours, matches) {
		values = append(values, parts[1]+glob+parts[3])
	}
	if c.replace(item, values[0]) {
		c.addAfter(list, item, values[1:])
	}
}

var gluedStars = regexp.MustCompile(`\*\*([^/])`)

// matchesFilter is how GitHub's filters match: **.tf crosses directories, as **/*.tf does.
func matchesFilter(glob, name string) bool {
	if strings.Contains(glob, "**") {
		glob = gluedStars.ReplaceAllString(glob, "**/*$1")
	}
	return matchesFile(glob, name)
}

// ciFiles lists the CI files of a tree, with those that GitLab's include: brings in.
func ciFiles(files *tree.Tree) []string {
	all := files.Files(".")
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !ciFile.MatchString(name) })
	for i := 0; i < len(names); i++ {
		src, _ := files.Read(names[i])
		y, err := parseYAML(src)
		if err != nil {
			continue
		}
		for _, document := range y.documents {
			include := member(document, "include")
			for _, entry := range append([]*yaml.Node{include}, include.Content...) {
				glob := strings.TrimPrefix(cmp.Or(member(entry, "local").Value, entry.Value), "/")
				for _, name := range all {
					if glob != "" && matchesFilter(glob, name) && !slices.Contains(names, name) {
						names = append(names, name)
					}
				}
			}
		}
	}
	return names
}
