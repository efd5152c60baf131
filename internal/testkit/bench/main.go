//go:build unix

// Command bench measures bin/tfrewire beside its peers, in one run, and prints a Markdown table.
// It needs terragrunt and tofu on PATH.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 11, "how many times to run each command; the median counts")
	large := flag.Int("scale", 10, "the scale of the large repository, or 0 to leave it out")
	flag.Parse()
	binary, err := filepath.Abs("bin/tfrewire")
	if err != nil {
		log.Fatal(err)
	}
	scratch, err := os.MkdirTemp("", "tfrewire-bench")
	if err != nil {
		log.Fatal(err)
	}
	b := &bench{binary: binary, scratch: scratch, runs: *runs}
	fmt.Println("| measure | time | peak memory | ratio | target |\n|---|---|---|---|---|")
	small := b.repository("one", estate.Large(1))
	b.atScaleOne(small)
	if *large > 0 {
		b.atScale(*large, small)
	}
	b.chains()
	if err := os.RemoveAll(scratch); b.err != nil || err != nil {
		log.Fatal(b.err, err)
	}
}

var (
	find   = []string{"terragrunt", "find", "--dependencies", "--json"}
	format = []string{"tofu", "fmt", "-check", "-recursive"}
)

func (b *bench) tfrewire(args ...string) []string { return append([]string{b.binary}, args...) }

func (b *bench) atScaleOne(dir string) {
	cached := b.repository("cached", estate.Large(1))
	b.addCaches(cached)
	dryRun := b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{dir, find}, command{dir, format}, command{dir, dryRun}, command{cached, dryRun}, command{dir, b.tfrewire("convert")},
		command{dir, b.tfrewire("relocate", "--env", "stage", "--region", "eu-west-1")}, command{dir, b.tfrewire("scan")}, command{dir, b.tfrewire("check")})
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
func (b *bench) atScale(scale int, small string) {
	dir, dryRun := b.repository("large", estate.Large(scale)), b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{small, dryRun}, command{dir, dryRun})
	row(fmt.Sprint("`terragrunt find --dependencies --json`, scale ", scale, ", one run"), b.measure(1, command{dir, find})[0], "", "")
	row(fmt.Sprint("`convert --dry-run`, scale ", scale), got[1], got[1].of(got[0], "scale 1"), "12, and 1 GiB")
}

func (b *bench) chains() {
	dryRun := b.tfrewire("convert", "--dry-run")
	got := b.measure(b.runs, command{b.repository("chain", estate.Chain(50, 1)), dryRun}, command{b.repository("diamonds", estate.Chain(20, 2)), dryRun})
	row("`convert --dry-run`, a chain 50 calls deep", got[0], "", "")
	row("`convert --dry-run`, 20 stacked diamonds (kept, as `limit`)", got[1], "", "")
}

func row(measure string, got sample, ratio, target string) {
	fmt.Printf("| %s | %.2f s | %d MiB | %s | %s |\n", measure, got.elapsed.Seconds(), got.peak>>20, ratio, target)
}
