package deliver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/repo/deliver/inplace"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// difference is one path that a move changes. Each side is "MODE HASH", with mode 0 for no file.
type difference struct {
	path, base, tip string
}

const noFile = "000000 "

func (m *move) differences(ctx context.Context, repo git.Repository) ([]difference, error) {
	out, err := repo.Run(ctx, "diff-tree", "-r", "-z", "--no-renames", m.Base, m.Tip)
	if err != nil {
		return nil, err
	}
	var all []difference
	for record := range slices.Chunk(git.Records(out), 2) {
		about := strings.Fields(strings.TrimPrefix(record[0], ":"))
		all = append(all, difference{record[1], about[0] + " " + about[2], about[1] + " " + about[3]})
	}
	return all, nil
}

// restoreFiles takes back a switch that stopped anywhere. It replaces only files that are missing,
// empty or as the tip has them: any other is as it was, or has been edited since.
func (m *move) restoreFiles(ctx context.Context, repo git.Repository, disk *inplace.Dir) error {
	all, err := m.differences(ctx, repo)
	if err != nil {
		return err
	}
	unlike, err := unlikeTip(ctx, repo, all)
	if err != nil {
		return err
	}
	var entries, restore []string
	for _, file := range all {
		entries = append(entries, file.base+"\t"+file.path)
		info := disk.Lstat(file.path)
		ours := info == nil || info.Mode().IsRegular() && info.Size() == 0 ||
			!strings.HasPrefix(file.tip, noFile) && !unlike[file.path]
		switch {
		case !ours || disk.Blocker(file.path) != "":
		case !strings.HasPrefix(file.base, noFile):
			restore = append(restore, file.path)
		default:
			if err := disk.Remove(file.path); err != nil {
				return err
			}
		}
	}
	if _, err := repo.Feed(ctx, git.Terminated(entries), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err = repo.Feed(ctx, git.Terminated(restore), "checkout-index", "--force", "--index", "-z", "--stdin")
	return err
}

// unlikeTip lets git compare the work tree with the tip, through a scratch index.
func unlikeTip(ctx context.Context, repo git.Repository, all []difference) (map[string]bool, error) {
	scratch, err := os.MkdirTemp("", "tfrewire-index-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	repo = repo.With("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	var entries []string
	for _, file := range all {
		entries = append(entries, file.tip+"\t"+file.path)
	}
	if _, err := repo.Feed(ctx, git.Terminated(entries), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	if _, err := repo.Run(ctx, "update-index", "-q", "--really-refresh"); err != nil && !git.AnsweredNo(err) {
		return nil, err
	}
	out, err := repo.Run(ctx, "diff-files", "-z", "--name-only")
	unlike := map[string]bool{}
	for _, name := range git.Records(out) {
		unlike[name] = true
	}
	return unlike, err
}
