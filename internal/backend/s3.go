package backend

import (
	"cmp"
	"path"

	"github.com/tfrewire/tfrewire/internal/eval"
)

func init() {
	backends["s3"] = func(s settings) Location {
		key := s.need("key")
		if !s.inDefault() {
			prefix := "env:"
			if value := eval.Field(s.Settings, "workspace_key_prefix"); !value.IsNull() {
				prefix = eval.Text(value)
			}
			key = path.Join(prefix, s.Workspace, key)
		}
		return Location{Store: s.need("bucket"), Key: key, Server: cmp.Or(s.nested("endpoints").get("s3", ""), s.get("endpoint", ""))}
	}
}
