package deliver

import (
	"context"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/base/words"
	"github.com/tfrewire/tfrewire/internal/repo/git"
)

// Commit is one step, as it was or would be committed.
type Commit struct {
	// Hash is empty in a dry run.
	Hash  string `json:"hash,omitempty"`
	Title string `json:"title"`
}

// authorship is who makes commits and when, and the command that makes them again.
type authorship struct {
	author, committer object.Signature
	command           string
}

// authorship asks git, which alone knows all the places an identity can come from.
func readAuthorship(ctx context.Context, r git.Repository, command string) (authorship, error) {
	by := authorship{command: command}
	signatures := map[string]*object.Signature{"GIT_AUTHOR_IDENT": &by.author, "GIT_COMMITTER_IDENT": &by.committer}
	for variable, signature := range signatures {
		ident, err := r.Run(ctx, "var", variable)
		if git.Refused(err) {
			return by, diag.Errorf("no-identity", "Git does not know who you are",
				"A commit needs an author. Set user.name and user.email with `git config`, or pass --no-commit.\n\n%v",
				err)
		} else if err != nil {
			return by, err
		}
		signature.Decode([]byte(ident))
	}
	return by, nil
}

func (a authorship) at(when time.Time) authorship {
	a.author.When, a.committer.When = when, when
	return a
}

func (a authorship) message(step builtStep) string {
	paragraphs := []string{words.Safe(step.title)}
	if body := strings.Trim(step.body, "\n"); body != "" {
		paragraphs = append(paragraphs, words.SafeText(body))
	}
	if a.command != "" {
		paragraphs = append(paragraphs,
			"To regenerate this commit, run from the repository's root:", "    "+words.Safe(a.command))
	}
	if trailers := step.trailers.paragraph(); trailers != "" {
		paragraphs = append(paragraphs, trailers)
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}

// titles gives the commits that the series would make.
func (s *series) titles() []Commit {
	commits := make([]Commit, len(s.steps))
	for i, step := range s.steps {
		commits[i].Title = step.title
	}
	return commits
}

// commit puts the series in the repository, where no ref reaches it yet.
func (s *series) commit(ctx context.Context, by authorship) ([]Commit, error) {
	commits, err := s.encode(by)
	if err == nil {
		err = s.objects.save(ctx, s.repo)
	}
	if err != nil || !s.config.On("commit.gpgsign") {
		return commits, err
	}
	return s.chain(func(step builtStep, parent string) (string, error) {
		hash, err := s.repo.Feed(ctx, []byte(by.message(step)), "commit-tree", "-S", "-p", parent, step.tree.String())
		if git.Refused(err) {
			err = diag.Errorf("signing-failed", "Cannot sign the commit",
				"commit.gpgsign is set, and %v\n\nMake `git commit` work here, or pass --no-commit.", err)
		}
		return strings.TrimSpace(string(hash)), err
	})
}

// encode makes the unsigned commits in memory.
func (s *series) encode(by authorship) ([]Commit, error) {
	return s.chain(func(step builtStep, parent string) (string, error) {
		hash, err := s.objects.encode(&object.Commit{
			Author: by.author, Committer: by.committer, Message: by.message(step),
			TreeHash: step.tree, ParentHashes: []plumbing.Hash{plumbing.NewHash(parent)},
		})
		return hash.String(), err
	})
}

func (s *series) chain(write func(step builtStep, parent string) (string, error)) ([]Commit, error) {
	commits, parent := s.titles(), s.base
	for i, step := range s.steps {
		hash, err := write(step, parent)
		if err != nil {
			return nil, err
		}
		commits[i].Hash, parent = hash, hash
	}
	return commits, nil
}

// history gives the commits from the base to tip, oldest first.
func (s *series) history(ctx context.Context, tip string) ([]Commit, error) {
	out, err := s.repo.Run(ctx, "rev-list", "--reverse", "--topo-order", "--pretty=oneline", s.base+".."+tip, "--")
	var commits []Commit
	for line := range strings.Lines(out) {
		hash, title, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		commits = append(commits, Commit{hash, title})
	}
	return commits, err
}
