//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var lookupBlock = regexp.MustCompile(`data\s+"?terraform_remote_state"?\s|"terraform_remote_state"\s*:`)

// left counts in the text, so that it does not depend on the parser that it checks.
func (r *runner) left(want string) error {
	count := 0
	for _, file := range r.Tracked() {
		if slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(strings.TrimSuffix(file, ".json"))) {
			count += len(lookupBlock.FindAllString(r.Read(file), -1))
		}
	}
	if strconv.Itoa(count) != want {
		return fmt.Errorf("%d blocks remain", count)
	}
	return nil
}

func (r *runner) kept(reason string) error {
	result, err := r.call(r.Dir, []string{"scan", "--format", "json"}, 0)
	if err != nil {
		return err
	}
	type row struct{ Status, Reason string }
	var report struct{ Lookups []row }
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		return err
	}
	if !slices.Contains(report.Lookups, row{"kept", reason}) {
		return fmt.Errorf("scan reports %v", report.Lookups)
	}
	return nil
}

// matching lists the tracked files that match a glob. None is an error, or a mistyped glob would pass.
func (r *runner) matching(glob string) ([]string, error) {
	files := strings.Split(r.Git("ls-files", "-z", "--", glob), "\x00")
	if files = files[:len(files)-1]; len(files) == 0 {
		return nil, errors.New("no file matches")
	}
	return files, nil
}

// unicodeEscape is how most other engines spell \x{feff}.
var unicodeEscape = regexp.MustCompile(`\\u([[:xdigit:]]{4})`)

func (r *runner) holders(value string) ([]string, error) {
	glob, source, _ := strings.Cut(value, " ")
	pattern, err := regexp.Compile(unicodeEscape.ReplaceAllString(source, `\x{$1}`))
	if err != nil || source == "" {
		return nil, errors.Join(errors.New("the step takes a glob and a pattern"), err)
	}
	files, err := r.matching(glob)
	return slices.DeleteFunc(files, func(file string) bool { return !pattern.MatchString(r.Read(file)) }), err
}

func (r *runner) has(value string) error {
	files, err := r.holders(value)
	if err == nil && len(files) == 0 {
		return errors.New("not found")
	}
	return err
}

func (r *runner) lacks(value string) error {
	files, err := r.holders(value)
	if len(files) > 0 {
		return fmt.Errorf("found in %q", files)
	}
	return err
}

func (r *runner) same(glob string) error {
	if diff := r.Git("diff", r.Start, "HEAD", "--", glob); diff != "" {
		return fmt.Errorf("changed:\n%s", diff)
	}
	_, err := r.matching(glob)
	return err
}

func (r *runner) exists(name string) error {
	object, remote := strings.CutPrefix(name, "s3://")
	if !remote {
		_, err := os.Stat(r.Path(name))
		return err
	}
	if objects := r.S3.List(); !slices.Contains(objects, object) {
		return fmt.Errorf("the objects are %q", objects)
	}
	return nil
}

func (r *runner) commits(value string) error {
	least, err := strconv.Atoi(value)
	if count := len(r.Commits(r.Start)); err == nil && count < least {
		return fmt.Errorf("%d commits were added", count)
	}
	return err
}

func (r *runner) oneshot(line string) error {
	clone := r.Sibling("oneshot")
	if err := os.RemoveAll(clone.Dir); err != nil {
		return err
	}
	r.Git("clone", "-q", "-b", "main", r.Dir, clone.Dir)
	if _, err := r.call(clone.Dir, r.words(line), 0); err != nil {
		return err
	}
	clone.Git("fetch", "-q", "origin", r.Head())
	if diff := clone.Git("diff", "HEAD", r.Head()); diff != "" {
		return fmt.Errorf("the steps give another tree than one run:\n%s", diff)
	}
	return nil
}

// outputs are sorted, since a unit may have moved.
func (r *runner) outputs() []string {
	var outputs []string
	for _, unit := range r.Units() {
		outputs = append(outputs, r.Outputs(unit))
	}
	slices.Sort(outputs)
	return outputs
}

func (r *runner) rebuild(string) error {
	if err := r.Rebuild(); err != nil {
		return err
	}
	if outputs := r.outputs(); !slices.Equal(outputs, r.firstOutputs) {
		return fmt.Errorf("the outputs were\n%s\nand are now\n%s", r.firstOutputs, outputs)
	}
	return nil
}
