package move

import (
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

// followInTypes renames the units in the file of output types.
func followInTypes(m *mapping) (contents, error) {
	types, err := typefile.Read(m.Before)
	if err != nil {
		return nil, err
	}
	renamed := false
	for _, u := range m.units {
		if outputs, ok := types.Units[u.Dir]; ok {
			delete(types.Units, u.Dir)
			types.Units[m.Path(u.Dir)] = outputs
			renamed = true
		}
	}
	if !renamed || !m.Before.Tracked(typefile.Name) {
		return nil, nil
	}
	data, err := types.Bytes()
	return contents{typefile.Name: data}, err
}
