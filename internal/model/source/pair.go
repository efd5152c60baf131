package source

import (
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
)

// ParsePair splits the URL=DIR of a source map.
func ParsePair(pair string) (url, dir string, err error) {
	cut := strings.LastIndexByte(pair, '=')
	if cut <= 0 || cut == len(pair)-1 {
		return "", "", diag.Errorf("usage", "Invalid source map", "--source-map takes URL=DIR, not %q.", pair)
	}
	return pair[:cut], pair[cut+1:], nil
}
