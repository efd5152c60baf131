package config

// Defaults gives values to the flags that a command line leaves out.
type Defaults struct {
	MatchByKey     *bool             `hcl:"match_by_key,optional"`
	Strict         *bool             `hcl:"strict,optional"`
	Mocks          *bool             `hcl:"mocks,optional"`
	KeepBridges    *bool             `hcl:"keep_bridges,optional"`
	PruneUnused    *bool             `hcl:"prune_unused,optional"`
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
