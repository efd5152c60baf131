package statemove

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/backend"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// environments evaluates one version of the repository with other environment variables, as it is asked to.
type environments struct {
	graph  *graph.Graph
	any    func() *graph.Graph
	loaded memo.Map[string, *graph.Graph]
}

func newEnvironments(g *graph.Graph) *environments {
	return &environments{graph: g, any: sync.OnceValue(g.InAnyEnv)}
}

// unit evaluates the unit in dir with these variables besides the user's.
func (e *environments) unit(dir string, env map[string]string) *graph.Unit {
	if len(env) == 0 {
		return e.graph.Unit(dir)
	}
	return e.loaded.Get(fmt.Sprintf("%q", env), func() *graph.Graph {
		options := e.graph.Options
		options.Env = map[string]string{}
		maps.Copy(options.Env, e.graph.Options.Env)
		maps.Copy(options.Env, env)
		return e.graph.ReloadWith(e.graph.Tree, options)
	}).Unit(dir)
}

// key is the unit's location for any values of the variables. It leaves out the workspace, since all are moved.
func (e *environments) key(dir string) backend.Location {
	config := e.any().Unit(dir).Backend
	config.Workspace = backend.DefaultWorkspace
	location, _ := backend.Locate(e.graph.Tree, config)
	return location
}

// variables names those on which the unit's key depends.
func (e *environments) variables(dir string) []string {
	if !e.graph.Unit(dir).CallsGetEnv {
		return nil
	}
	return variablesIn(slices.Concat(e.key(dir).Unknowns(), e.workspaceDirOrigins(dir)))
}

func (e *environments) workspaceDirOrigins(dir string) eval.OriginList {
	return eval.Origins(eval.Field(e.any().Unit(dir).Backend.Settings, "workspace_dir"))
}

func variablesIn(origins eval.OriginList) []string {
	var names []string
	for _, origin := range origins {
		if origin.Kind == eval.EnvVariable {
			names = append(names, origin.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// keys finds the states that a pinned unit's key stands for:
//
//	key = "${get_env("TENANT", "blue")}/${path_relative_to_include()}"
type keys struct {
	before, after *environments
	// given holds the values that the user named, by variable.
	given map[string][]string
}

// of gives the variables for each of the unit's states, or else says why they are not known.
func (k keys) of(dir string) (envs []map[string]string, obstacle string) {
	names := k.before.variables(dir)
	if len(names) == 0 || k.before.key(dir).Same(k.after.key(dir)) {
		return []map[string]string{nil}, ""
	}
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(k.given[name]) > 0 })
	envs, complete := k.onDisk(dir, names)
	if len(missing) == 0 {
		envs = append(envs, combinations(names, k.given)...)
	} else if !complete {
		return []map[string]string{nil}, fmt.Sprintf(
			"The key is built from %s in the environment, so it stands for several states, which cannot be listed. "+
				"Name every value that has a state, as in --each %[2]s=ONE --each %[2]s=ANOTHER.",
			strings.Join(names, " and "), missing[0])
	}

	// The state that the unit has here and now counts too, unless a variable that it needs is unset.
	if len(envs) == 0 || len(variablesIn(k.before.graph.Unit(dir).Location.Unknowns())) == 0 {
		ambient := maps.Clone(k.before.graph.UnitLoader(dir).Env)
		maps.DeleteFunc(ambient, func(name, _ string) bool { return !slices.Contains(names, name) })
		envs = append(envs, ambient)
	}
	seen := map[backend.Location]bool{}
	return slices.DeleteFunc(envs, func(env map[string]string) bool {
		location := k.before.unit(dir, env).Location
		again := seen[location]
		seen[location] = true
		return again
	}), ""
}

func combinations(names []string, values map[string][]string) []map[string]string {
	all := []map[string]string{{}}
	for _, name := range names {
		var longer []map[string]string
		for _, env := range all {
			for _, value := range values[name] {
				env = maps.Clone(env)
				env[name] = value
				longer = append(longer, env)
			}
		}
		all = longer
	}
	return all
}

// onDisk reads the variables' values out of the names of local states. The list is complete if every file that the
// key could name is then accounted for.
func (k keys) onDisk(dir string, names []string) (envs []map[string]string, complete bool) {
	key := k.before.key(dir)
	known, _ := eval.Split(key.Key)
	isListable := key.Backend == "local" && known[0] != "" && len(k.before.workspaceDirOrigins(dir)) == 0
	if !isListable {
		return nil, false
	}
	candidates, err := filesMatching(k.before.graph.Tree, known)
	valuesIn := k.reader(dir, names)
	accounted := k.otherStates(dir)
	for _, file := range candidates {
		env := valuesIn(file)
		if env != nil && !accounted[file] && k.before.unit(dir, env).Location.Key == file {
			envs = append(envs, env)
			accounted[file] = true
			accounted[k.after.unit(dir, env).Location.Key] = true
		}
	}
	accounted[k.before.graph.Unit(dir).Location.Key] = true
	return envs, err == nil && !slices.ContainsFunc(candidates, func(file string) bool { return !accounted[file] })
}

// reader gives a function that takes the variables' values out of a file's name, or gives nil. To learn where they
// stand, it evaluates the key with a placeholder for each.
func (k keys) reader(dir string, names []string) func(file string) map[string]string {
	probe := map[string]string{}
	for i, name := range names {
		probe[name] = fmt.Sprintf("tfrewire%dvalue", i)
	}
	text := regexp.QuoteMeta(k.before.unit(dir, probe).Location.Key)
	for i, name := range names {
		text = strings.ReplaceAll(text, probe[name], fmt.Sprintf("(?P<v%d>[^/]+)", i))
	}
	pattern := regexp.MustCompile("^" + text + "$")
	return func(file string) map[string]string {
		match := pattern.FindStringSubmatch(file)
		env := map[string]string{}
		for i, name := range names {
			group := pattern.SubexpIndex(fmt.Sprintf("v%d", i))
			if match == nil || group < 0 {
				return nil
			}
			env[name] = match[group]
		}
		return env
	}
}

// otherStates holds the local states that are known not to be the unit's at its old key.
func (k keys) otherStates(dir string) map[string]bool {
	files := map[string]bool{}
	for _, u := range k.after.graph.Roots {
		files[u.Location.Key] = true
	}
	for _, u := range k.before.graph.Roots {
		files[u.Location.Key] = u.Dir != dir
		// A record that cannot be read is reported with its own unit.
		copies, _ := recordedCopies(k.before.graph.Tree, u.Dir)
		for _, copied := range copies {
			files[strings.TrimPrefix(copied.From, "local:")] = true
			files[strings.TrimPrefix(copied.To, "local:")] = u.Dir != dir
		}
	}
	return files
}

// filesMatching lists the files, ignored or not, whose paths have these parts with anything between them.
func filesMatching(files *tree.Tree, known []string) ([]string, error) {
	quoted := make([]string, len(known))
	for i, part := range known {
		quoted[i] = regexp.QuoteMeta(part)
	}
	pattern := regexp.MustCompile("^" + strings.Join(quoted, ".*") + "$")
	top := path.Dir(known[0] + "x")
	if files.Stat(top) == tree.Missing {
		return nil, nil
	}
	var found []string
	// With the slash, a link to the directory is followed.
	err := filepath.WalkDir(files.Abs(top)+"/", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() || tree.IsCache(entry.Name()) {
			return filepath.SkipDir
		}
		file := files.Join(".", filepath.ToSlash(name))
		if !entry.IsDir() && pattern.MatchString(file) && !strings.HasSuffix(file, ".backup") {
			found = append(found, file)
		}
		return nil
	})
	return found, err
}

// recordedCopies gives what the record says of each of a unit's states.
func recordedCopies(files *tree.Tree, dir string) ([]pins.Copied, error) {
	record, environment, err := pins.RecordOf(files, dir)
	if record == nil {
		return nil, err
	}
	state := record.Units[tree.Rel(environment, dir)].State
	if state == nil {
		return nil, nil
	}
	first := *state
	first.Others = nil
	return append([]pins.Copied{first}, state.Others...), nil
}
