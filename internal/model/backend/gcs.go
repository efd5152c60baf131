package backend

import (
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

func init() {
	backends["gcs"] = func(s settings) Location {
		prefix := strings.TrimLeft(eval.Text(eval.Field(s.Settings, "prefix")), "/")
		custom := s.optional("storage_custom_endpoint",
			"GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT", "GOOGLE_STORAGE_CUSTOM_ENDPOINT")
		return Location{
			Store:  s.need("bucket"),
			Key:    path.Join(prefix, s.Workspace+".tfstate"),
			Server: Server{Address: endpoint(custom, "googleapis.com")},
		}
	}
}
