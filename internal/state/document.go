package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/tfrewire/tfrewire/internal/pins"
	"github.com/tfrewire/tfrewire/internal/tool"
)

// document is a state as it was pulled. The zero document is a key that holds none.
type document struct {
	raw     []byte
	lineage string
	serial  uint64
	// content is all that the state says, and essence the part that every version of the tools prints alike.
	content, essence string
	blank            bool
}

// essentials are what an apply changes.
type essentials struct {
	Outputs map[string]struct {
		Value json.RawMessage `json:"value"`
	} `json:"outputs"`
	Resources []struct {
		Module    string `json:"module"`
		Mode      string `json:"mode"`
		Type      string `json:"type"`
		Name      string `json:"name"`
		Instances []struct {
			Key        json.RawMessage `json:"index_key"`
			Status     string          `json:"status"`
			Deposed    string          `json:"deposed"`
			Attributes json.RawMessage `json:"attributes"`
			Flat       json.RawMessage `json:"attributes_flat"`
		} `json:"instances"`
	} `json:"resources"`
}

// errUnreadable says nothing of the content, which a parser's message could quote.
var errUnreadable = errors.New("state pull printed something that is not a state")

func parse(result tool.Result) (document, error) {
	if !bytes.ContainsRune(result.Stdout, '{') {
		return document{}, nil
	}
	raw, err := result.JSON(tool.HasFields("version", "serial"))
	var state struct {
		Lineage   string          `json:"lineage"`
		Serial    uint64          `json:"serial"`
		Outputs   json.RawMessage `json:"outputs"`
		Resources json.RawMessage `json:"resources"`
	}
	var core essentials
	if err != nil || json.Unmarshal(raw, &state) != nil || json.Unmarshal(raw, &core) != nil {
		return document{}, errUnreadable
	}
	blank := len(core.Outputs)+len(core.Resources) == 0
	if blank && state.Lineage == "" {
		return document{}, nil
	}
	content, _ := json.Marshal([]json.RawMessage{state.Outputs, state.Resources})
	essence, _ := json.Marshal(core)
	return document{raw: raw, lineage: state.Lineage, serial: state.Serial, content: string(content), essence: string(essence), blank: blank}, nil
}

func (d document) exists() bool { return d.raw != nil }

// vacant is true of no state, and of the empty one that some backends write when a key is first opened.
func (d document) vacant() bool { return !d.exists() || d.blank && d.serial <= 1 }

// digest is salted with the source's lineage, so that a committed one cannot confirm a guess at a secret.
func (d document) digest(lineage string) string {
	sum := sha256.Sum256([]byte(lineage + "\x00" + d.essence))
	return "sha256:" + hex.EncodeToString(sum[:])
}

func (d document) snapshot() pins.Snapshot {
	return pins.Snapshot{Serial: d.serial, Digest: d.digest(d.lineage)}
}
