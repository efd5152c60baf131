//go:build unix

// Command bench measures bin/tfrewire beside its peers, in one run, and prints a Markdown table.
// It needs terragrunt and tofu on PATH.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// benchmarks holds each benchmark by its name. A file adds its own in an init function. A benchmark writes its
// repositories with [bench.repository], times commands with [bench.measure], and prints each result with [row].
var benchmarks = map[string]func(*bench){}

func main() {
	log.SetFlags(0)
	all := strings.Join(slices.Sorted(maps.Keys(benchmarks)), ",")
	only := flag.String("only", all, "the benchmarks to run, with commas between them")
	runs := flag.Int("runs", 5, "how many times to run each command; the median counts")
	binary := flag.String("binary", "bin/tfrewire", "the program to measure")
	flag.Parse()
	if *runs < 1 {
		log.Fatal("-runs must be at least 1")
	}
	names := strings.Split(*only, ",")
	for _, name := range names {
		if benchmarks[name] == nil {
			log.Fatalf("there is no benchmark %q; choose among %s", name, all)
		}
	}
	program, err := filepath.Abs(*binary)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| measure | time | peak memory | ratio | target |\n|---|---|---|---|---|")
	for _, name := range names {
		if err := runBenchmark(name, program, *runs); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

// runBenchmark gives a benchmark a scratch directory of its own, and removes that afterwards.
func runBenchmark(name, binary string, runs int) error {
	scratch, err := os.MkdirTemp("", "tfrewire-bench")
	if err != nil {
		return err
	}
	b := &bench{binary: binary, scratch: scratch, runs: runs}
	benchmarks[name](b)
	return errors.Join(b.err, os.RemoveAll(scratch))
}

func row(measure string, got sample, ratio, target string) {
	fmt.Printf("| %s | %.2f s | %d MiB | %s | %s |\n", measure, got.elapsed.Seconds(), got.peak>>20, ratio, target)
}
