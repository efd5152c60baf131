package backend

import (
	"path"
	"regexp"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

// The local backend's defaults: its file, and the directory of its workspaces.
const (
	LocalFile       = "terraform.tfstate"
	LocalWorkspaces = "terraform.tfstate.d"
)

// IsLocalState reports whether a file's name is that of a local state, or of its backup or lock.
var IsLocalState = regexp.MustCompile(`\.tfstate(\.\d+)?(\.(backup|bak|lock\.info))?$`).MatchString

// RelativeFile gives the path that a local backend sets, and whether it starts from where Terraform runs, as
// the default does.
func (c Config) RelativeFile() (string, bool) {
	if c.Type != "local" {
		return "", false
	}
	file := eval.Text(eval.Field(c.Settings, "path"))
	return file, eval.KnownText(file) && !tree.IsAbs(file)
}

func init() {
	backends["local"] = func(s settings) Location {
		file := s.get("path", LocalFile)
		if !s.inDefault() {
			file = path.Join(s.get("workspace_dir", LocalWorkspaces), s.Workspace, LocalFile)
		}
		// A path that starts with an unknown may be absolute.
		if first := []rune(file)[0]; !eval.KnownText(string(first)) {
			return Location{Key: file}
		}
		return Location{Key: s.files.Join(s.Dir, file)}
	}
}
