package backend

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

func init() {
	backends["kubernetes"] = func(s settings) Location {
		return Location{
			Store: s.get("namespace", cmp.Or(s.Env["KUBE_NAMESPACE"], "default")),
			Key:   "tfstate-" + s.Workspace + "-" + s.need("secret_suffix"),
			Server: Server{
				Address: address(s.optional("host", "KUBE_HOST")),
				Name:    s.optional("config_context", "KUBE_CTX"),
				File:    s.kubeconfig(),
				Cluster: s.optional("config_context_cluster", "KUBE_CTX_CLUSTER"),
			},
		}
	}
}

// kubeconfig names the files that list the clusters.
func (s settings) kubeconfig() string {
	files := filepath.SplitList(s.Env["KUBE_CONFIG_PATHS"])
	if listed := eval.Field(s.Settings, "config_paths"); !listed.IsNull() && !eval.IsSpeculative(listed) {
		files = eval.Texts(listed)
	}
	if file := s.optional("config_path", "KUBE_CONFIG_PATH"); file != "" {
		files = []string{file}
	}
	for i, file := range files {
		// pathexpand("~/.kube/config") is ~/.kube/config.
		if below, inHome := strings.CutPrefix(file, s.Env["HOME"]+"/"); inHome && s.Env["HOME"] != "" {
			file = "~/" + below
		}
		files[i] = path.Clean(file)
	}
	return strings.Join(files, ", ")
}
