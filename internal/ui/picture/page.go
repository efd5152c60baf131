package picture

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/words"
)

//go:embed page/*.html page/*.css page/*.js page/cytoscape/cytoscape.min.js
var assets embed.FS

// scripts are the page's own, in the order that they load.
var scripts = []string{"model.js", "layout.js", "canvas.js", "panels.js", "main.js"}

// HTML gives the picture as one page. title names the repository.
func (p *Picture) HTML(title string) (string, error) {
	// Marshal writes <, > and & as escapes, so the data cannot close its script element.
	data, err := json.Marshal(p)
	if err != nil {
		return "", err
	}
	library, script := asset("cytoscape/cytoscape.min.js"), `"use strict";`+"\n"
	for _, name := range scripts {
		script += asset(name)
	}
	policy := fmt.Sprintf("default-src 'none'; style-src 'unsafe-inline'; script-src %s %s", hashSource(library),
		hashSource(script))
	// A Replacer makes one pass, so a name that looks like a placeholder stays as it is.
	return strings.NewReplacer("{{policy}}", policy, "{{title}}", html.EscapeString(words.Safe(title)), "{{style}}",
		asset("style.css"),
		"{{data}}", string(data), "{{library}}", library, "{{script}}", script).Replace(asset("page.html")), nil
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
