package statestore

import (
	"errors"
	"os"
	"path/filepath"
)

// heldFile is locked for as long as the run that made its directory lives.
const heldFile = "held"

// privateDir holds one run's copies, and with them the backends' settings. It is not in the temporary directory,
// where nobody would look for what a killed run left.
type privateDir struct {
	path string
	held *os.File
}

// newPrivateDir makes one in the git directory, or outside git in the user's cache. It removes those of dead runs.
func newPrivateDir(gitDir string) (privateDir, error) {
	home := gitDir
	if home == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return privateDir{}, err
		}
		home = cache
	}
	parent := filepath.Join(home, "tfrewire", "state-runs")
	earlier, _ := os.ReadDir(parent)
	for _, entry := range earlier {
		if abandoned(filepath.Join(parent, entry.Name(), heldFile)) {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return privateDir{}, err
	}
	path, err := os.MkdirTemp(parent, "")
	if err != nil {
		return privateDir{}, err
	}
	held, err := hold(filepath.Join(path, heldFile))
	if err != nil {
		return privateDir{}, errors.Join(err, os.RemoveAll(path))
	}
	return privateDir{path: path, held: held}, nil
}

func (d privateDir) remove() {
	_ = d.held.Close()
	_ = os.RemoveAll(d.path)
	// These two go only if nothing else is in them.
	_ = os.Remove(filepath.Dir(d.path))
	_ = os.Remove(filepath.Dir(filepath.Dir(d.path)))
}
