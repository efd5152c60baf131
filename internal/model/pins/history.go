package pins

import (
	"maps"
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
)

// Records reads every record of a repository, by its directory.
func Records(files *tree.Tree) (map[string]*Record, error) {
	records := map[string]*Record{}
	for _, name := range files.Files(".") {
		if path.Base(name) != RecordFile || files.Foreign(name) {
			continue
		}
		record, err := ReadRecord(files, path.Dir(name))
		if err != nil {
			return nil, err
		}
		records[path.Dir(name)] = record
	}
	return records, nil
}

// History gives the former directories of each unit that has moved, oldest first, by the directory that it has.
// All start at the repository's root.
func History(files *tree.Tree) (map[string][]string, error) {
	records, err := Records(files)
	if err != nil {
		return nil, err
	}
	history := map[string][]string{}
	// In this order the nearest record of a unit comes last, and wins as it does in RecordOf.
	for _, dir := range slices.Sorted(maps.Keys(records)) {
		for name, moved := range records[dir].Units {
			history[path.Join(dir, name)] = moved.Former(dir)
		}
	}
	return history, nil
}

// Former gives the directories that the unit has had, oldest first, from the repository's root. dir holds the record.
func (m Moved) Former(dir string) []string {
	former := []string{path.Join(dir, m.From)}
	for _, name := range m.Via {
		former = append(former, path.Join(dir, name))
	}
	return former
}

// WithFormer gives the entry with other former directories, for a record in dir. It undoes Former.
func (m Moved) WithFormer(dir string, former []string) Moved {
	m.From, m.Via = tree.Rel(dir, former[0]), nil
	for _, name := range former[1:] {
		m.Via = append(m.Via, tree.Rel(dir, name))
	}
	return m
}
