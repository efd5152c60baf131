// Package handle lets the public packages pass a graph between them without exporting what is in it.
package handle

import "github.com/tfrewire/tfrewire/internal/graph"

// Graph is the type under the public graph.Graph.
type Graph struct{ inner *graph.Graph }

// Wrap hides a graph.
func Wrap(g *graph.Graph) *Graph { return &Graph{g} }

// Unwrap gives it back.
func Unwrap(h *Graph) *graph.Graph { return h.inner }
