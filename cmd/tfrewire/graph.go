package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/app/workspace"
	"github.com/tfrewire/tfrewire/internal/ui/cli"
	"github.com/tfrewire/tfrewire/internal/ui/picture"
	"github.com/tfrewire/tfrewire/internal/ui/term"
)

const (
	formatDOT     = "dot"
	formatMermaid = "mermaid"
	formatHTML    = "html"
)

var _ = register(graphCommand)

func graphCommand() *cli.Command {
	return &cli.Command{
		Name:  "graph",
		Usage: "draw units, lookups, dependencies and cycles",
		Description: `Draws the units and plain roots in scope, and those one edge away. An arrow points at the unit that is read. The HTML is one page that needs no network: it shows progress by environment, and for any unit or module its chain, its producers and what a change would touch. It needs no credentials, and exits 0 whatever it finds.

  tfrewire graph --format html > graph.html
  tfrewire graph --env stage | dot -Tsvg > stage.svg
  tfrewire graph --only '**/app' --format mermaid`,
		Flags: slices.Concat(scopeFlags(), verdictFlags(), []cli.Flag{detailsFlag()},
			commonFlags(formatDOT, formatMermaid, formatJSON, formatHTML)),
		Action: drawGraph,
	}
}

func drawGraph(c *cli.Context) error {
	if c.String(flagFormat) == formatHTML && term.IsTerminal(c.App.Writer) {
		return cli.Misuse(c, "A page is not for a terminal",
			"Send it to a file, with > graph.html, and open that in a browser.")
	}
	w, err := open(c)
	if err != nil {
		return err
	}
	found, scope, err := w.ScanAllRoots(scanOptions(c))
	if err != nil {
		return err
	}
	printBriefly(c, found.Diagnostics, 1)
	drawn := picture.New(w.Graph(), scope, found)
	var text string
	switch c.String(flagFormat) {
	case formatJSON:
		return writeJSON(c.App.Writer, drawn)
	case formatHTML:
		if text, err = graphPage(c, w, drawn, found); err != nil {
			return err
		}
	case formatMermaid:
		text = drawn.Mermaid()
		if len(drawn.Edges) > picture.MermaidMaxEdges {
			fmt.Fprintf(c.App.ErrWriter,
				"Mermaid draws up to %d edges by default, and this has %d. "+
					"Narrow it with --env, or use --format html.\n",
				picture.MermaidMaxEdges, len(drawn.Edges))
		}
	default:
		text = drawn.DOT()
	}
	_, err = io.WriteString(c.App.Writer, text)
	return err
}

// graphPage gives the picture as HTML.
func graphPage(c *cli.Context, w *workspace.Workspace, drawn *picture.Picture, found workspace.Scan) (string, error) {
	request := picture.Request{
		Title:     filepath.Base(w.Checkout().Root),
		Dir:       w.Dir(),
		Selection: selection(c),
	}
	// A page is passed around, so it gets only the names: a value may be a secret, or a path of this machine.
	otherFlags := []string{flagConfig, flagVar, flagVarFile, flagSourceMap, flagSchema, flagStrict, flagMatchByKey}
	for _, name := range otherFlags {
		if c.IsSet(name) {
			request.OtherFlags = append(request.OtherFlags, "--"+name)
		}
	}
	whole := drawn
	if request.IsScoped() {
		whole = picture.Whole(w, found.Adoption)
	}
	return drawn.HTML(request, whole)
}
