package references

import (
	"strings"
	"testing"
)

// dbMoved is a repository in which db has become data/db.
func dbMoved() *moves {
	files := []file{{"db/main.tf", "data/db/main.tf"}, {"data/lake/main.tf", "data/lake/main.tf"}, {"ci.sh", "ci.sh"}}
	return newMoves(files, map[string]string{"db": "data/db"})
}

func TestOwnersStay(t *testing.T) {
	for before, want := range map[string]string{
		"db/ @a\n":                          "db/ @a\n",
		"/db/   @a # ours":                  "/data/db/   @a # ours",
		"\ufeff/db @a\r\n/data/ @b\r\n":     "\ufeff/data/db @a\r\n/data/ @b\r\n/data/db/ @a\r\n",
		"* @a\n/data/ @b\n[Ops]\n*.sh @c\n": "* @a\n/data/ @b\n/data/db/ @a\n[Ops]\n*.sh @c\n",
		"/data/ @b\n# /db/ @a\n":            "/data/ @b\n# /db/ @a\n",
	} {
		m := dbMoved()
		if got, err := m.fixOwners([]byte(before), m.moved); err != nil || string(got) != want {
			t.Errorf("%q gives %q, %v", before, got, err)
		}
	}
}

func TestOnlyPathsChangeInCI(t *testing.T) {
	// Each DB is db before, and data/db after.
	for _, text := range []string{
		"run: cd DB && make db\n",
		"run: terraform -chdir=DB plan # db/main.tf\n",
		"run: |\r\n  (cd DB && make)\r\n  cat DB/main.tf\r\n",
		"run: |\n  cd $DIR\n  cat db/main.tf\n",
		"run: cat \"$GITHUB_WORKSPACE/DB/main.tf\" db/terraform.tfstate\n",
		"\ufeffdir: &db DB\nservice: db\nother: *db\n",
		"with: {path: 'DB', key: db/main.tf}\n---\npaths: [DB/**]\n",
		"include:\n  - project: acme/ci\n    file: db/plan.yml\n",
	} {
		want := strings.ReplaceAll(text, "DB", "data/db")
		if got, err := dbMoved().fixCI([]byte(strings.ReplaceAll(text, "DB", "db"))); err != nil || string(got) != want {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}
