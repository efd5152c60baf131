package backend

import (
	"cmp"
	"path"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

func init() {
	backends["s3"] = func(s settings) Location {
		key := s.need("key")
		if !s.inDefault() {
			key = path.Join(s.evenEmpty("workspace_key_prefix", "env:"), s.Workspace, key)
		}
		return Location{Store: s.need("bucket"), Key: key, Server: s.s3Server()}
	}
}

func (s settings) s3Server() Server {
	custom := cmp.Or(
		s.nested("endpoints").optional("s3"),
		s.optional("endpoint", "AWS_ENDPOINT_URL_S3", "AWS_S3_ENDPOINT", "AWS_ENDPOINT_URL"))
	if custom != "" {
		return Server{Address: endpoint(custom, "amazonaws.com")}
	}
	// A bucket's name is unique only within its partition.
	switch region := s.optional("region"); {
	case strings.HasPrefix(region, "cn-"):
		return Server{Name: "aws-cn"}
	case strings.HasPrefix(region, "us-gov-"):
		return Server{Name: "aws-us-gov"}
	case region != "" && eval.KnownText(region):
		return Server{Name: "aws"}
	}
	return Server{}
}
