package picture

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
)

//go:embed page/*.html page/*.css page/*.js page/cytoscape/cytoscape.min.js
var assets embed.FS

// scripts are the page's own modules, each after those that it imports.
var scripts = []string{
	"text.js", "model.js", "view.js", "matches.js", "elements.js", "cards.js", "filters.js", "details.js",
	"frame.js", "layout.js", "scene.js", "canvas.js", "main.js",
}

// linkage is what the scripts no longer need once they are joined in one, since a page of one file cannot import.
var linkage = regexp.MustCompile(`(?m)^import [^;]*;\n|^export `)

// pageData is what the scripts read. page/data.d.ts has its types.
type pageData struct {
	*Picture
	// Scope holds the arguments that narrowed the page, as a shell reads them. It is "" for a whole repository.
	Scope      string   `json:"scope"`
	OtherFlags []string `json:"other_flags,omitempty"`
	Commands   commands `json:"commands"`
}

// HTML gives the picture as one page. whole is the picture of all of the repository.
func (p *Picture) HTML(request Request, whole *Picture) (string, error) {
	// Marshal writes <, > and & as escapes, so the data cannot close its script element.
	data, err := json.Marshal(pageData{
		Picture:    p.within(whole),
		Scope:      words.Command(request.scope()...),
		OtherFlags: request.OtherFlags,
		Commands:   p.commandsFor(request, whole),
	})
	if err != nil {
		return "", err
	}
	library := asset("cytoscape/cytoscape.min.js")
	var script string
	for _, name := range scripts {
		script += linkage.ReplaceAllString(asset(name), "")
	}
	policy := fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; script-src %s %s", hashSource(library),
		hashSource(script))
	// A Replacer makes one pass, so a name that looks like a placeholder stays as it is.
	return strings.NewReplacer(
		"{{policy}}", policy,
		"{{title}}", html.EscapeString(words.Safe(request.Title)),
		"{{style}}", asset("style.css"),
		"{{data}}", string(data),
		"{{library}}", library,
		"{{script}}", script,
	).Replace(asset("page.html")), nil
}

// asset gives an embedded file with the line ends that a browser hashes.
func asset(name string) string {
	text, err := assets.ReadFile("page/" + name)
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func hashSource(script string) string {
	sum := sha256.Sum256([]byte(script))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
