//go:build unix

package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

// These benchmarks show how the time of a dry run grows with the repository.
func init() {
	benchmarks["scale"] = (*bench).scale
	benchmarks["shapes"] = (*bench).shapes
	benchmarks["chains"] = (*bench).chains
	benchmarks["caches"] = (*bench).caches
}

// dryRun writes a repository, and gives the dry run of its conversion.
func (b *bench) dryRun(name string, files estate.Files) command {
	return b.verb(b.repository(name, files), "convert --dry-run")
}

func (b *bench) scale() {
	got := b.measure(b.runs, b.dryRun("small", estate.Large(1)), b.dryRun("large", estate.Large(10)))
	row("dry run, scale 10", got[1], got[1].of(got[0], "scale 1"), "11, and 800 MiB")
}

// shapes grows one thing at a time, which shows the work that is quadratic in it.
func (b *bench) shapes() {
	for i, shape := range []struct {
		name  string
		files func(count int) estate.Files
	}{
		{"calls of one module in one parent", estate.Calls},
		{"producers of one `for_each`", estate.Producers},
		{"environments with a passed-on output", estate.PassedOn},
	} {
		small := b.dryRun(fmt.Sprint("small", i), shape.files(500))
		large := b.dryRun(fmt.Sprint("large", i), shape.files(2000))
		got := b.measure(b.runs, small, large)
		row("dry run, 2,000 "+shape.name, got[1], got[1].of(got[0], "500"), "6")
	}
}

func (b *bench) chains() {
	diamonds := b.dryRun("diamonds", estate.Chain(20, 2))
	diamonds.mustFinish = false
	got := b.measure(b.runs, b.dryRun("chain", estate.Chain(50, 1)), diamonds)
	row("dry run, a chain 50 calls deep", got[0], "", "")
	row("dry run, 20 stacked diamonds (kept, as `limit`)", got[1], "", "")
}

func (b *bench) caches() {
	bare, cached := b.dryRun("bare", estate.Large(1)), b.dryRun("cached", estate.Large(1))
	b.addCaches(cached.dir)
	got := b.measure(b.runs, bare, cached)
	row("dry run, with 100,000 ignored files", got[1], got[1].of(got[0], "none"), "1.1")
}

// addCaches leaves 100,000 files of the kind that Terragrunt and Terraform do, in 200 units.
func (b *bench) addCaches(dir string) {
	units, _ := filepath.Glob(filepath.Join(dir, "environments", "*", "base", "*"))
	for i, unit := range units[:min(200, len(units))] {
		cache := []string{".terragrunt-cache", ".terraform"}[i%2]
		files := estate.Files{}
		for n := range 500 {
			files[fmt.Sprintf("%s/m%d/f%d.tf", cache, n/25, n)] = ""
		}
		b.err = cmp.Or(b.err, files.Write(unit))
	}
}
