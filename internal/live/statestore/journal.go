package statestore

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Journal is the file in which this clone lists what it pushed to one key. It lets a rerun know its own
// copy after the source has moved on, where no commit has recorded it. The empty journal holds nothing.
type Journal string

// JournalOf gives the journal of a location. Outside git, where gitDir is "", it is the empty one.
func JournalOf(gitDir, location string) Journal {
	if gitDir == "" {
		return ""
	}
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(location)))
	return Journal(filepath.Join(gitDir, "tfrewire", "state-copies-v1", name))
}

// Digests gives those of the states that were pushed to a workspace.
func (j Journal) Digests(workspace string) map[string]bool {
	text, _ := os.ReadFile(string(j))
	digests := map[string]bool{}
	for line := range strings.SplitSeq(string(text), "\n") {
		digest, pushedTo, _ := strings.Cut(line, " ")
		if pushedTo == workspace {
			digests[digest] = true
		}
	}
	return digests
}

// Add notes a state that is about to be pushed.
func (j Journal) Add(workspace, digest string) error {
	if j == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(string(j)), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(string(j), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + digest + " " + workspace + "\n")
	return errors.Join(err, file.Close())
}
