package deliver_test

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

func TestDirectoriesLeftWithOnlyCachesAreNoted(t *testing.T) {
	repo := fixture.New(t, files{
		".gitignore":             ".terragrunt-cache\n*.secret\n",
		"old/db/terragrunt.hcl":  "# db\n",
		"old/app/terragrunt.hcl": "# app\n",
	})
	repo.WriteAll(files{"old/db/.terragrunt-cache/x": "", "old/app/.terragrunt-cache/x": "", "old/app/my.secret": ""})
	moves := changes{
		rename("old/db/terragrunt.hcl", "new/db/terragrunt.hcl"),
		rename("old/app/terragrunt.hcl", "new/app/terragrunt.hcl"),
	}
	warnings := succeed(repo, planOf(moves), onBranch).Warnings
	equal(t, "notes", len(warnings), 1)
	contains(t, warnings[0].Detail+"\n", "rm -rf -- old/db\n")
}
