package backend

import (
	"path"

	"github.com/tfrewire/tfrewire/internal/eval"
)

func init() {
	backends["local"] = func(s settings) Location {
		file := s.get("path", "terraform.tfstate")
		if !s.inDefault() {
			file = path.Join(s.get("workspace_dir", "terraform.tfstate.d"), s.Workspace, "terraform.tfstate")
		}
		// A path that starts with an unknown may be absolute.
		if first := []rune(file)[0]; !eval.KnownText(string(first)) {
			return Location{Key: file}
		}
		return Location{Key: s.files.Join(s.Dir, file)}
	}
}
