package backend

import (
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/eval"
)

func init() {
	backends["gcs"] = func(s settings) Location {
		prefix := strings.TrimLeft(eval.Text(eval.Field(s.Settings, "prefix")), "/")
		return Location{Store: s.need("bucket"), Key: path.Join(prefix, s.Workspace+".tfstate"), Server: s.get("storage_custom_endpoint", "")}
	}
}
