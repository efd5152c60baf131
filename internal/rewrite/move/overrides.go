package move

import (
	"path"
	"slices"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/pins"
)

// idleOverrides removes the override file of each unit that moves back to the directory that holds its state.
func idleOverrides(m *mapping) (contents, error) {
	removed := contents{}
	for _, u := range m.units {
		override, to := path.Join(u.Dir, pins.OverrideFile), m.Path(u.Dir)
		if m.Before.Stat(override) != tree.File || !tree.Within(to, u.Location.Key) {
			continue
		}
		record, home, err := pins.RecordOf(m.Before, u.Dir)
		if err != nil {
			return nil, err
		}
		if record != nil && slices.Contains(record.Units[tree.Rel(home, u.Dir)].Former(home), to) {
			removed[override] = nil
		}
	}
	return removed, nil
}
