package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/tool"
)

// store is one state key, reached through a private directory.
type store struct {
	tools *tool.Tools
	// command holds the directory, the binary and the environment of every run.
	command tool.Command
	// name is the location, for messages.
	name string
	// file and workspaceDir are set for the local backend.
	file, workspaceDir string
}

// open writes the code into the store's directory, and initialises its backend.
func (s *store) open(ctx context.Context, code map[string][]byte) error {
	plugins := filepath.Join(s.command.Dir, "plugins")
	err := os.MkdirAll(plugins, 0o700)
	for name, content := range code {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.command.Dir, name), content, 0o600))
	}
	if err != nil {
		return err
	}
	// An empty plugin directory stops the download of the providers that the state names. Init then fails, but only
	// after it has saved the backend, and nothing here needs them.
	_, err = s.run(ctx, backend.DefaultWorkspace, nil, "init", "-no-color", "-input=false", "-plugin-dir="+plugins)
	if _, missing := os.Stat(filepath.Join(s.command.Dir, ".terraform", "terraform.tfstate")); missing == nil && ctx.Err() == nil {
		return nil
	}
	return err
}

func (s *store) run(ctx context.Context, workspace string, stdin []byte, args ...string) (tool.Result, error) {
	command := s.command
	if workspace == backend.DefaultWorkspace {
		workspace = ""
	}
	command.Args, command.Stdin, command.Env = args, stdin, append(slices.Clone(command.Env), "TF_WORKSPACE="+workspace)
	result, err := s.tools.Terraform(ctx, command)
	if failure, ok := errors.AsType[*tool.Error](err); ok {
		failure.Dir = s.name
		if strings.Contains(result.Stderr, "acquiring the state lock") {
			return result, halt{Locked, s.name + " is locked. Wait for the run that holds the lock, or release a dead one with force-unlock.\n" + lockInfo(result.Stderr)}
		}
	}
	return result, err
}

func lockInfo(stderr string) string {
	var lines []string
	for line := range strings.Lines(stderr) {
		line = strings.Trim(line, "│ \r\n")
		if name, _, _ := strings.Cut(line, ":"); slices.Contains([]string{"ID", "Who", "Created", "Operation"}, name) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return strings.Join(lines, ", ")
}

func (s *store) workspaces(ctx context.Context) ([]string, error) {
	result, err := s.run(ctx, backend.DefaultWorkspace, nil, "workspace", "list", "-no-color")
	if err != nil && strings.Contains(result.Stderr, "workspaces not supported") {
		return []string{backend.DefaultWorkspace}, nil
	}
	var names []string
	for line := range strings.Lines(string(result.Stdout)) {
		if fields := strings.Fields(strings.TrimPrefix(line, "*")); len(fields) == 1 && (line[0] == '*' || strings.HasPrefix(line, "  ")) {
			names = append(names, fields[0])
		}
	}
	return names, err
}

// requireUnlocked takes the lock and gives it back, through a command that changes nothing. A pull ignores locks.
func (s *store) requireUnlocked(ctx context.Context, workspace string) error {
	result, err := s.run(ctx, workspace, nil, "state", "rm", "-dry-run", "-no-color", "-lock-timeout=0s", "tfrewire_lock.probe")
	if _, locked := errors.AsType[halt](err); !locked && strings.Contains(result.Stderr, "No state file was found") {
		return nil
	}
	return err
}

func (s *store) pull(ctx context.Context, workspace string) (document, error) {
	result, err := s.run(ctx, workspace, nil, "state", "pull", "-no-color")
	if err != nil {
		return document{}, err
	}
	return parse(result)
}

func (s *store) push(ctx context.Context, workspace string, state document, force bool) error {
	args := []string{"state", "push", "-no-color", "-lock-timeout=0s"}
	if force {
		args = append(args, "-force")
	}
	_, err := s.run(ctx, workspace, state.raw, append(args, "-")...)
	return err
}

// localFile gives the file that holds a workspace's state, or "" for a remote backend.
func (s *store) localFile(workspace string) string {
	if s.file == "" || workspace == backend.DefaultWorkspace {
		return s.file
	}
	return filepath.Join(s.workspaceDir, workspace, backend.LocalFile)
}

// shield creates a local state and its backup before Terraform does, which would let everyone read them.
// They get the source's permissions, less those of others. release removes what stayed empty.
func shield(file, source string) (release func(), err error) {
	if file == "" {
		return func() {}, nil
	}
	mode := os.FileMode(0o600)
	if info, err := os.Stat(source); err == nil {
		mode |= info.Mode().Perm() & 0o060
	}
	names := []string{file, file + ".backup"}
	err = os.MkdirAll(filepath.Dir(file), 0o777)
	for _, name := range names {
		if created, failed := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, mode); failed == nil {
			err = errors.Join(err, created.Chmod(mode), created.Close())
		} else {
			err = errors.Join(err, failed)
		}
	}
	return func() {
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && info.Size() == 0 {
				_ = os.Remove(name)
			}
		}
	}, err
}
