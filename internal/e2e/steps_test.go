package e2e

import (
	"cmp"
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

type scannedRow struct {
	Unit, Address, Producer, Status, Reason string
	Exact                                   *bool
	Undeclared                              bool
}

func (r *runner) scan() ([]scannedRow, error) {
	result, err := r.call(r.Dir, []string{"scan", "--format", "json"}, 0)
	if err != nil {
		return nil, err
	}
	var report struct{ Lookups []scannedRow }
	err = json.Unmarshal([]byte(result.Stdout), &report)
	return report.Lookups, err
}

func (r *runner) kept(reason string) error {
	return r.row(" kept " + regexp.QuoteMeta(reason) + `( |$)`)
}

func (r *runner) row(pattern string) error {
	rows, err := r.scan()
	if err != nil {
		return err
	}
	var lines []string
	for _, row := range rows {
		words := []string{cmp.Or(row.Unit, "-"), row.Address, cmp.Or(row.Producer, "-"), row.Status, row.Reason}
		if row.Exact != nil && !*row.Exact {
			words = append(words, "inexact")
		}
		if row.Undeclared {
			words = append(words, "undeclared")
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	}
	return matches("scan reports", pattern, strings.Join(lines, "\n"))
}

func (r *runner) says(pattern string) error { return matches("the run said", pattern, r.said) }

func matches(what, pattern, text string) error {
	found, err := regexp.MatchString("(?m)"+pattern, text)
	if err == nil && !found {
		return fmt.Errorf("%s\n%s", what, text)
	}
	return err
}

// edit commits a person's change. An empty old text appends to the file, which need not exist.
func (r *runner) edit(value string) error {
	name, change, _ := strings.Cut(strings.ReplaceAll(value, `\n`, "\n"), " ")
	old, replacement, ok := strings.Cut(change, "=> ")
	if !ok {
		return errors.New("the step takes PATH OLD => NEW")
	}
	if old = strings.TrimSuffix(old, " "); old != "" {
		r.Replace(name, old, replacement)
	} else {
		before, _ := os.ReadFile(r.Path(name))
		r.Write(name, string(before)+replacement+"\n")
	}
	if r.Commit("Edit " + name); r.Git("branch", "--show-current") == "main" {
		r.Start = r.Head()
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
