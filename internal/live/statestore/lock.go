package statestore

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// LockedError says that somebody else holds a state's lock.
type LockedError struct {
	// Holder is what Terraform knows of the lock: its ID, and who took it and when.
	Location, Holder string
}

func (e *LockedError) Error() string {
	return e.Location + " is locked. Wait for the run that holds the lock, " +
		"or release a dead one with force-unlock.\n" + e.Holder
}

func lockHolder(stderr string) string {
	var lines []string
	for line := range strings.Lines(stderr) {
		line = strings.Trim(line, "│ \r\n")
		name, _, _ := strings.Cut(line, ":")
		line = strings.Join(strings.Fields(line), " ")
		// Terragrunt prints Terraform's error twice.
		if slices.Contains([]string{"ID", "Who", "Created", "Operation"}, name) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, ", ")
}

// RequireUnlocked finds a run that holds a workspace's lock. A pull ignores locks, and a write takes the lock itself.
func (s *Store) RequireUnlocked(ctx context.Context, workspace string) error {
	if s.local != nil {
		return s.local.requireUnlocked(workspace)
	}
	reachable, err := s.enter(ctx, workspace)
	if err != nil || !reachable {
		return err
	}
	// This takes the lock and gives it back, and changes nothing.
	result, err := s.run(ctx, nil, "state", "rm", "-dry-run", "-no-color", "-lock-timeout=0s", "tfrewire_lock.probe")
	_, locked := errors.AsType[*LockedError](err)
	if !locked && strings.Contains(result.Stderr, "No state file was found") {
		return nil
	}
	return err
}
