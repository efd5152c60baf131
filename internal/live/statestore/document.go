package statestore

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tfrewire/tfrewire/internal/live/tool"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// Document is a state as it was pulled. The zero Document is a key that holds none.
type Document struct {
	Lineage string
	Serial  uint64
	// Retired says that the state holds the marker of Retire, which the rest of a Document leaves out of account.
	Retired bool

	raw []byte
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

// Parse reads what `state pull` printed.
func Parse(result tool.Result) (Document, error) {
	if !bytes.ContainsRune(result.Stdout, '{') {
		return Document{}, nil
	}
	raw, err := result.JSON(tool.HasFields("version", "serial"))
	var state struct {
		Lineage   string            `json:"lineage"`
		Serial    uint64            `json:"serial"`
		Outputs   json.RawMessage   `json:"outputs"`
		Resources []json.RawMessage `json:"resources"`
	}
	var core essentials
	if err != nil || json.Unmarshal(raw, &state) != nil || json.Unmarshal(raw, &core) != nil {
		return Document{}, errUnreadable
	}
	marker := slices.IndexFunc(state.Resources, isMarker)
	if marker >= 0 {
		state.Resources = slices.Delete(state.Resources, marker, marker+1)
		core.Resources = slices.Delete(core.Resources, marker, marker+1)
	}
	blank := len(core.Outputs)+len(core.Resources) == 0
	if blank && state.Lineage == "" {
		return Document{}, nil
	}
	content, _ := json.Marshal(append([]json.RawMessage{state.Outputs}, state.Resources...))
	essence, _ := json.Marshal(core)
	return Document{
		Lineage: state.Lineage,
		Serial:  state.Serial,
		Retired: marker >= 0,
		raw:     raw,
		content: string(content),
		essence: string(essence),
		blank:   blank,
	}, nil
}

// Vacant is true of no state, and of the empty one that some backends write when a key is first opened.
func (d Document) Vacant() bool { return d.raw == nil || d.blank && d.Serial <= 1 }

// SameContent reports whether two states have the same outputs and resources.
func (d Document) SameContent(other Document) bool { return d.content == other.content }

// Same reports whether two states have the same content, lineage and marker. A push may change the serial.
func (d Document) Same(other Document) bool {
	return d.Lineage == other.Lineage && d.Retired == other.Retired && d.SameContent(other)
}

// Digest is salted with a lineage, so that a committed one cannot confirm a guess at a secret.
func (d Document) Digest(lineage string) string {
	sum := sha256.Sum256([]byte(lineage + "\x00" + d.essence))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Snapshot is what the record of moves keeps of a state.
func (d Document) Snapshot() pins.Snapshot {
	return pins.Snapshot{Serial: d.Serial, Digest: d.Digest(d.Lineage)}
}
