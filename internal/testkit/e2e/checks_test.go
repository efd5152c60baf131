package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
)

var lookupBlock = regexp.MustCompile(`data\s+"?terraform_remote_state"?\s|"terraform_remote_state"\s*:`)

// left counts in the text, so that it does not depend on the parser that it checks.
func (r *runner) left(want string) error {
	count := 0
	for _, file := range r.files() {
		if isHCL(strings.TrimSuffix(file, ".json")) {
			count += len(lookupBlock.FindAllString(r.Read(file), -1))
		}
	}
	if strconv.Itoa(count) != want {
		return fmt.Errorf("%d blocks remain", count)
	}
	return nil
}

func (r *runner) units(want string) error {
	if units := r.Units(); strconv.Itoa(len(units)) != want {
		return fmt.Errorf("the units are %q", units)
	}
	return nil
}

type scannedRow struct {
	Unit, Address, Producer, Status, Reason string
	Exact                                   *bool
	Undeclared                              bool
}

func (r *runner) scan() ([]scannedRow, error) {
	if r.scanned != nil {
		return r.scanned, nil
	}
	result, err := r.call(r.Dir, []string{"scan", "--format", "json"}, 0)
	if err != nil {
		return nil, err
	}
	var report struct{ Lookups []scannedRow }
	err = json.Unmarshal([]byte(result.Stdout), &report)
	r.scanned = report.Lookups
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
		words := []string{cmp.Or(row.Unit, "-"), row.Address, cmp.Or(row.Producer, "-"), row.Status}
		if row.Reason != "" {
			words = append(words, row.Reason)
		}
		if row.Exact != nil && !*row.Exact {
			words = append(words, "inexact")
		}
		if row.Undeclared {
			words = append(words, "undeclared")
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return matches("scan reports", pattern, strings.Join(lines, "\n"))
}

func (r *runner) says(pattern string) error { return matches("the run said", pattern, r.said()) }

func matches(what, pattern, text string) error {
	found, err := regexp.MatchString("(?m)"+pattern, text)
	if err == nil && !found {
		return fmt.Errorf("%s\n%s", what, text)
	}
	return err
}

// files lists the tracked files.
func (r *runner) files() []string {
	if r.tracked == nil {
		r.tracked = r.Tracked()
	}
	return r.tracked
}

// matching lists the tracked files that match a glob. None is an error, or a mistyped glob would pass.
func (r *runner) matching(glob string) ([]string, error) {
	var files []string
	for _, file := range r.files() {
		if fixture.Match(glob, file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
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

func (r *runner) becomes(name string) error {
	files, err := r.later(name)
	for _, file := range files {
		if difference := udiff.Unified("+"+name, file.Path, string(file.Bytes()), r.Read(file.Path)); difference != "" {
			err = errors.Join(err, errors.New(difference))
		}
	}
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
	if err != nil {
		return err
	}
	if count := len(r.Commits(r.Start)); count < least {
		return fmt.Errorf("%d commits were added", count)
	}
	return nil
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

func (r *runner) output(value string) error {
	unit, pattern, _ := strings.Cut(value, " ")
	r.ClearCaches()
	return matches("the outputs are", pattern, r.Outputs(unit))
}

func (r *runner) fails(unit string) error {
	if !slices.Contains(r.Units(), unit) {
		return errors.New("no such unit")
	}
	result, _ := r.PlanUnit(unit)
	if result.Code != 1 {
		return fmt.Errorf("the plan exited %d:\n%s", result.Code, result.Stdout)
	}
	return nil
}

func (r *runner) plain(string) error {
	if len(r.Case.Values("root")) == 0 {
		return errors.New("the case has no plain root")
	}
	return r.PlanRoots()
}

// outputs are sorted, since a unit may have moved.
func (r *runner) outputs() []string {
	var outputs []string
	for _, unit := range r.Deployed() {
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
