package unit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/doubt"
)

func TestWhatAHookHides(t *testing.T) {
	for _, c := range []struct {
		execute string
		hides   doubt.Kind
		blind   bool
	}{
		{`"tflint"`, 0, false},
		{`"echo", "workspace", "select", "main.tf"`, 0, false},
		{`"sh", "-c", "terraform-docs . > README.md 2>&1"`, 0, false},
		{`"cp", "../provider.tf", "/var/backup/"`, 0, false},
		{`"tofu", "workspace", "select", "blue"`, doubt.Workspace, false},
		{`"cp", "../provider.tf", "."`, doubt.Code, false},
		{`"${get_repo_root()}/link.sh"`, doubt.Code, false},
		{`"sh", "-c", "echo 'size = 1' > a.auto.tfvars"`, doubt.Variables, false},
		{`"bash", "-ec", "vault read app | tee a.auto.tfvars"`, doubt.Variables, true},
	} {
		dir := t.TempDir()
		if err := os.Mkdir(filepath.Join(dir, "app"), 0o750); err != nil {
			t.Fatal(err)
		}
		for name, text := range map[string]string{
			"provider.tf":        "provider \"aws\" {}\n",
			"link.sh":            "#!/bin/sh\nln -sf \"$(dirname \"$0\")/provider.tf\" .\n",
			"app/terragrunt.hcl": "terraform {\nbefore_hook \"h\" {\nexecute = [" + c.execute + "]\n}\n}\n",
		} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		files, err := tree.Open(dir)
		if err != nil {
			t.Fatal(err)
		}
		var all doubt.Doubt
		for _, found := range (&Loader{Tree: files, Syntax: &syntax.Cache{}}).Load("app/terragrunt.hcl").Doubts("app") {
			all.Hides |= found.Hides
			all.Blind = all.Blind || found.Blind
		}
		if all.Hides != c.hides || all.Blind != c.blind {
			t.Errorf("%s hides %b, blind %t; want %b, %t", c.execute, all.Hides, all.Blind, c.hides, c.blind)
		}
	}
}
