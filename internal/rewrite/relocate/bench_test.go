package relocate

import (
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/testkit/estate"
)

// BenchmarkEstate sets the planning of one environment's move against the load that comes before it.
func BenchmarkEstate(b *testing.B) {
	dir := b.TempDir()
	if err := estate.Large(1).Write(dir); err != nil {
		b.Fatal(err)
	}
	load := func(b *testing.B) *graph.Graph {
		files, err := tree.Open(dir)
		if err != nil {
			b.Fatal(err)
		}
		return graph.Load(files, graph.Options{})
	}
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			load(b)
		}
	})
	b.Run("load and plan", func(b *testing.B) {
		for b.Loop() {
			if _, err := Plan(load(b), Options{Environment: "stage", Region: "us-east-1"}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
