package main

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/files/plan"
	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/repo/deliver"
	"github.com/tfrewire/tfrewire/internal/repo/git"
	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
)

// editCommands has one command, which changes a file here and in each clone of --source-map.
var editCommands = []func() *cli.Command{func() *cli.Command {
	return &cli.Command{Name: "edit", Flags: append(append(commonFlags(), scopeFlags()...), writeFlags()...), Action: holdingCheckout(func(c *cli.Context) error {
		w, err := open(c)
		if err != nil {
			return err
		}
		edit := plan.Step{Title: "Edit", Changes: []tree.Change{{Path: "my envs/main.tf", Data: []byte("new\n")}}}
		d := w.NewChange(plan.Plan{Steps: []plan.Step{edit}}, "tfrewire/edit")
		for _, mapping := range c.StringSlice(flagSourceMap) {
			if d.Releases, err = editClone(c, d, mapping[strings.LastIndex(mapping, "=")+1:]); err != nil {
				return err
			}
		}
		done, err := deliverChange(c, d, writeOptions(c, w))
		if err != nil || !wantsJSON(c) {
			return err
		}
		return writeJSON(c.App.Writer, done)
	})}
}}

func editClone(c *cli.Context, d workspace.Change, dir string) ([]*deliver.Release, error) {
	clone, err := git.OpenClone(c.Context, dir)
	if err != nil {
		return nil, err
	}
	options := deliver.ReleaseOptions{Branch: deliver.BranchName{Name: d.Branch}, Tag: "v2", DryRun: c.Bool(flagDryRun)}
	if options.Base, err = clone.Resolve(c.Context, "v1.0.0"); err != nil {
		return nil, err
	}
	release, err := deliver.BuildRelease(c.Context, clone, d.Plan, options)
	return append(d.Releases, release), err
}

func editableRepo(t *testing.T) *fixture.Repo {
	repo := fixture.Text(t, "-- my envs/main.tf --\nold\n-- ../modules/my envs/main.tf --\nmodule\n").Repo(t)
	repo.Identify()
	repo.Sibling("modules").Identify()
	return repo
}

func TestWriteFlagsDryRun(t *testing.T) {
	repo := editableRepo(t)
	before := repo.Snapshot()
	preview := probe(t.Context(), editCommands, "edit", repo.Dir, "--dry-run")
	preview.expect(t, 0, "-old\n+new\n", "Would change 1 file in 1 commit on tfrewire/edit. Would switch to it.\n  Edit\n")
	probe(t.Context(), editCommands, "edit", repo.Dir, "--dry-run", "--format=json").expect(t, 0, `"diff": "diff --git a/my envs`, "Would change")
	if changed := before.Diff(repo.Snapshot()); len(changed) > 0 {
		t.Errorf("the dry run changed %v", changed)
	}
	probe(t.Context(), editCommands, "edit", repo.Dir).expect(t, 0, "", "Changed 1 file in 1 commit on tfrewire/edit. Switched to it.\n")
	if patched, err := repo.PatchedTree(repo.Start, preview.stdout); err != nil || patched != repo.Tree("HEAD") {
		t.Errorf("the diff gives the tree %s: %v", patched, err)
	}
	probe(t.Context(), editCommands, "edit", repo.Dir, "--format=json").expect(t, 0, `"commits": []`, "Nothing to change.\n")
}

func TestWriteFlagsReports(t *testing.T) {
	repo := editableRepo(t)
	for _, step := range []struct {
		flags, stderr string
		code          int
	}{
		{"--no-commit --branch x", "cannot go with", 1},
		{"--branch=", "--branch needs a name", 1},
		{"--branch --dry-run", "--branch needs a value", 1},
		{"--no-switch --branch x", "Changed 1 file in 1 commit on x. Stayed on main.", 0},
		{"--no-switch --branch x", "The branch x holds this change to 1 file already. Stayed on main.", 0},
		{"--no-commit", "Changed 1 file in place.", 0},
		{"--dry-run", "uncommitted changes\n\n  my envs/main.tf\n", 1},
	} {
		probe(t.Context(), editCommands, append([]string{"edit", repo.Dir}, strings.Fields(step.flags)...)...).expect(t, step.code, "", step.stderr)
	}
}

func TestWritingCommandsHoldTheCheckout(t *testing.T) {
	repo := editableRepo(t)
	hold, err := deliver.Lock(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer hold.Release()
	probe(t.Context(), editCommands, "edit", repo.Path("my envs")).expect(t, 1, "", "Another run is changing this checkout")
	probe(t.Context(), editCommands, "edit", repo.Dir, "--dry-run").expect(t, 0, "+new", "Would change")
}

func TestCommitHoldsAPortableCommand(t *testing.T) {
	repo := editableRepo(t)
	repo.Write("my envs/a.tfvars", "")
	t.Chdir(repo.Path("my envs"))
	probe(t.Context(), editCommands, "--format", "text", "edit", "--only={a,b}/*", repo.Path("my envs"), "--branch", "x", "--env=-it's", "--match-by-key",
		"--var-file", "a.tfvars", "--source-map", "https://user:token@example.com/m.git="+repo.Sibling("modules").Dir).expect(t, 0, "", "Changed")
	want := `    tfrewire edit --only '{a,b}/*' '--env=-it'\''s' --match-by-key --var-file 'my envs/a.tfvars' --source-map https://example.com/m.git=../modules 'my envs'`
	if message := repo.Git("log", "-1", "--format=%B"); !strings.HasSuffix(strings.TrimSpace(message), want) {
		t.Errorf("the message is\n%s\nwant it to end in\n%s", message, want)
	}
}

func TestDeliveryToTwoRepositories(t *testing.T) {
	repo := editableRepo(t)
	modules := repo.Sibling("modules")
	args := []string{"edit", repo.Dir, "--source-map", "url=" + modules.Dir}
	preview := probe(t.Context(), editCommands, append(args, "--dry-run")...)
	preview.expect(t, 0, "+new\ndiff --git a/../modules/my envs/main.tf", "would make 1 commit")
	probe(t.Context(), editCommands, args...).expect(t, 0, "", "Push in this order:\n  git -C "+modules.Dir+" push origin tfrewire/edit v2\n  git push origin tfrewire/edit\n")
	if got := modules.Git("show", "v2:my envs/main.tf") + " " + modules.Read("my envs/main.tf"); got != "new module\n" {
		t.Errorf("the tag and the work tree hold %q", got)
	}
	repo.Git("switch", "-q", "main")
	repo.Write("../preview.diff", preview.stdout)
	if repo.Git("apply", "--exclude=../*", "../preview.diff"); repo.Read("my envs/main.tf") != "new\n" {
		t.Error("the checkout's own part of the diff did not apply")
	}
}
