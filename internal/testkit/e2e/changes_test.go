package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

// edit commits a person's change. An empty old text appends to the file, which need not exist.
func (r *runner) edit(value string) error {
	name, change, _ := strings.Cut(strings.ReplaceAll(value, `\n`, "\n"), " ")
	old, replacement, ok := strings.Cut(change, "=> ")
	if !ok {
		return errors.New("the step takes PATH OLD => NEW")
	}
	old = strings.TrimSuffix(old, " ")
	if old != "" {
		r.Replace(name, old, replacement)
	} else {
		before, _ := os.ReadFile(r.Path(name))
		r.Write(name, string(before)+replacement+"\n")
	}
	commit := r.Commit("Edit " + name)
	// An edit before any run is a part of the start, which `same` and `commits` compare with.
	if r.Git("branch", "--show-current") == "main" {
		r.Start = commit
	}
	return nil
}

// add commits the files under +NAME/, as a teammate's merge would.
func (r *runner) add(name string) error {
	files, err := r.later(name)
	if err != nil {
		return err
	}
	for _, file := range files {
		r.Put(file)
	}
	r.Commit(name)
	return nil
}

func (r *runner) later(name string) ([]fixture.File, error) {
	files := r.Case.Later[name]
	if len(files) == 0 {
		return nil, fmt.Errorf("the archive has no files under +%s/", name)
	}
	return files, nil
}

func (r *runner) apply(units string) error {
	for unit := range strings.FieldsSeq(units) {
		r.ClearCaches()
		r.Apply(unit)
	}
	return nil
}
