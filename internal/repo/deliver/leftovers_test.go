package deliver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
)

func TestAnOldFileThatStaysIsReported(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, name := range []string{"stuck.hcl", "edited.hcl"} {
		if err := os.WriteFile(filepath.Join(root, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	disk, err := inplace.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	defer disk.Close()
	warnings := leftovers(disk, []FileChange{
		{Path: "eu/stuck.hcl", From: "stuck.hcl", Action: "renamed"},
		{Path: "eu/gone.hcl", From: "gone.hcl", Action: "renamed"},
		{Path: "edited.hcl", Action: "modified"},
	})
	if len(warnings) != 1 || !strings.Contains(warnings[0].Detail, "stuck.hcl") ||
		strings.Count(warnings[0].Detail, ".hcl") != 1 {
		t.Errorf("want a warning of stuck.hcl alone, got %v", warnings)
	}
}
