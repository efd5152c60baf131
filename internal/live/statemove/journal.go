package statemove

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// journal is the file in which this clone lists what it pushed to one key. It lets a rerun know its own
// copy after the source has moved on, where no commit has recorded it. The empty journal holds nothing.
type journal string

func (t *transfer) journal() journal {
	if t.options.Checkout.GitDir == "" {
		return ""
	}
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(t.To)))
	return journal(filepath.Join(t.options.Checkout.GitDir, "tfrewire", "state-copies-v1", name))
}

// digests gives those of the states that were pushed to a workspace.
func (j journal) digests(workspace string) map[string]bool {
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

func (j journal) add(workspace, digest string) error {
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
