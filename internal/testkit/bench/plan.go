//go:build unix

package main

import (
	"fmt"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

func init() {
	benchmarks["verbs"] = (*bench).atScaleOne
	benchmarks["scale"] = (*bench).atScale
	benchmarks["chains"] = (*bench).chains
}

var (
	find   = []string{"terragrunt", "find", "--dependencies", "--json"}
	format = []string{"tofu", "fmt", "-check", "-recursive"}
)

func (b *bench) atScaleOne() {
	dir := b.repository("one", estate.Large(1))
	cached := b.repository("cached", estate.Large(1))
	b.addCaches(cached)
	dryRun := b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{dir: dir, argv: find}, command{dir: dir, argv: format}, command{dir: dir, argv: dryRun}, command{dir: cached, argv: dryRun}, command{dir: dir, argv: b.tfrewire("convert")},
		command{dir: dir, argv: b.tfrewire("relocate", "--env", "stage", "--region", "eu-west-1")}, command{dir: dir, argv: b.tfrewire("scan")}, command{dir: dir, argv: b.tfrewire("check")})
	peer := got[0]
	row("`terragrunt find --dependencies --json`", peer, "", "")
	row("`tofu fmt -check -recursive`", got[1], "", "")
	row("`convert --dry-run`", got[2], got[2].of(peer, "`find`"), "0.5")
	row("`convert`", got[4], got[4].of(peer, "`find`"), "1.0")
	row("`relocate` of one environment", got[5], got[5].of(peer, "`find`"), "1.0")
	row("`scan`", got[6], got[6].of(peer, "`find`"), "")
	row("`check`", got[7], got[7].of(peer, "`find`"), "")
	row("`convert --dry-run`, with 100,000 ignored files", got[3], got[3].of(got[2], "none"), "1.1")
}

// atScale measures the small repository again, in turns with the large one, since the machine's speed drifts.
func (b *bench) atScale() {
	const scale = 10
	small := b.repository("small", estate.Large(1))
	dir, dryRun := b.repository("large", estate.Large(scale)), b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{dir: small, argv: dryRun}, command{dir: dir, argv: dryRun})
	row(fmt.Sprint("`terragrunt find --dependencies --json`, scale ", scale, ", one run"), b.measure(1, command{dir: dir, argv: find})[0], "", "")
	row(fmt.Sprint("`convert --dry-run`, scale ", scale), got[1], got[1].of(got[0], "scale 1"), "12, and 1 GiB")
}

func (b *bench) chains() {
	dryRun := b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{dir: b.repository("chain", estate.Chain(50, 1)), argv: dryRun}, command{dir: b.repository("diamonds", estate.Chain(20, 2)), argv: dryRun})
	row("`convert --dry-run`, a chain 50 calls deep", got[0], "", "")
	row("`convert --dry-run`, 20 stacked diamonds (kept, as `limit`)", got[1], "", "")
}
