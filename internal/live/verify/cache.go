package verify

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// CacheLife is how long a pass is believed. The key covers code and state, but not the infrastructure itself.
const CacheLife = 6 * time.Hour

const cacheVersion = 2

// cache holds one small file for each pass. A nil cache, and the empty key, hold nothing. A cache that cannot
// be read or written only costs time, so its errors are dropped.
type cache struct {
	dir string
	now time.Time
}

type pass struct {
	Version   int             `json:"version"`
	At        time.Time       `json:"at"`
	Pending   []PendingChange `json:"pending"`
	PathBound int             `json:"path_bound"`
	Refreshed string          `json:"refreshed"`
}

func openCache(gitDir string, now time.Time) *cache {
	c := &cache{dir: filepath.Join(gitDir, "tfrewire-verify"), now: now}
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > CacheLife {
			_ = os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
	return c
}

func (c *cache) get(key string) (pass, bool) {
	var earlier pass
	if c == nil || key == "" {
		return earlier, false
	}
	data, _ := os.ReadFile(filepath.Join(c.dir, key))
	valid := json.Unmarshal(data, &earlier) == nil && earlier.Version == cacheVersion
	return earlier, valid && c.now.Sub(earlier.At).Abs() < CacheLife
}

// put records a pass. It is dated from the start of the run, before which nothing of it was read.
func (c *cache) put(key string, result Unit) {
	if c == nil || key == "" || result.Status != Same {
		return
	}
	data, err := json.Marshal(pass{
		Version:   cacheVersion,
		At:        c.now.UTC().Truncate(time.Second),
		Pending:   result.PendingChanges,
		PathBound: result.PathBound,
		Refreshed: result.Refreshed,
	})
	if err == nil && os.MkdirAll(c.dir, 0o700) == nil {
		// A torn file is not JSON, and so no pass.
		_ = os.WriteFile(filepath.Join(c.dir, key), data, 0o600)
	}
}

// clearCache forgets every pass.
func clearCache(gitDir string) { _ = os.RemoveAll(openCache(gitDir, time.Now()).dir) }

func (p pass) fill(u Unit) Unit {
	u.Status, u.CachedAt = Same, p.At
	u.Pending, u.PendingChanges = len(p.Pending), p.Pending
	u.PathBound, u.Refreshed = p.PathBound, p.Refreshed
	return u
}
