package config

import (
	"maps"
	"slices"
	"strconv"
)

// Defaults gives values to the flags that a command line leaves out.
type Defaults struct {
	MatchByKey     *bool             `hcl:"match_by_key,optional"`
	Strict         *bool             `hcl:"strict,optional"`
	Mocks          *bool             `hcl:"mocks,optional"`
	ForwardOutputs string            `hcl:"forward_outputs,optional"`
	ModuleTag      string            `hcl:"module_tag,optional"`
	GlobalDir      string            `hcl:"global_dir,optional"`
	Parallelism    string            `hcl:"parallelism,optional"`
	Timeout        string            `hcl:"timeout,optional"`
	Baseline       string            `hcl:"baseline,optional"`
	Schema         string            `hcl:"schema,optional"`
	VarFiles       []string          `hcl:"var_files,optional"`
	SourceMap      map[string]string `hcl:"source_map,optional"`
}

// Flags gives the defaults by flag name, as a command line would spell them. abs resolves the paths among them.
func (d *Defaults) Flags(abs func(string) string) map[string][]string {
	flags := map[string][]string{}
	if d == nil {
		return flags
	}
	for name, value := range map[string]*bool{"match-by-key": d.MatchByKey, "strict": d.Strict, "mocks": d.Mocks} {
		if value != nil {
			flags[name] = []string{strconv.FormatBool(*value)}
		}
	}
	for name, value := range map[string]string{"forward-outputs": d.ForwardOutputs, "module-tag": d.ModuleTag,
		"global-dir": d.GlobalDir, "parallelism": d.Parallelism, "timeout": d.Timeout} {
		if value != "" {
			flags[name] = []string{value}
		}
	}
	for name, files := range map[string][]string{"baseline": {d.Baseline}, "schema": {d.Schema}, "var-file": d.VarFiles} {
		for _, file := range files {
			if file != "" {
				flags[name] = append(flags[name], abs(file))
			}
		}
	}
	for _, url := range slices.Sorted(maps.Keys(d.SourceMap)) {
		flags["source-map"] = append(flags["source-map"], url+"="+abs(d.SourceMap[url]))
	}
	return flags
}
