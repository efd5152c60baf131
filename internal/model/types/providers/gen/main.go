// Gen writes the built-in tables of package providers into the directory that it is given.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfrewire/tfrewire/internal/model/types/providers"
)

// sampled has the first and the last release that conda-forge serves of each major version.
var sampled = map[string][]string{
	"aws":     {"3.0.0", "3.74.1", "4.0.0", "4.67.0", "5.16.0", "5.100.0", "6.0.0", "6.46.0"},
	"google":  {"3.0.0", "3.90.0", "4.0.0", "4.84.0", "5.0.0", "5.42.0", "6.0.1", "6.49.2", "7.0.0", "7.33.0"},
	"azurerm": {"2.1.0", "2.99.0", "3.0.1", "3.62.1", "4.59.0", "4.74.0"},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: gen DIR")
	}
	for _, provider := range slices.Sorted(maps.Keys(sampled)) {
		if err := generate(os.Args[1], provider); err != nil {
			log.Fatal(err)
		}
	}
}

func generate(dir, provider string) error {
	var releases []providers.Release
	for _, version := range sampled[provider] {
		document, err := schemaOf(provider, version)
		if err != nil {
			return err
		}
		schemas, err := providers.Parse(document)
		if err != nil {
			return fmt.Errorf("%s %s: %w", provider, version, err)
		}
		releases = append(releases, providers.Release{Version: version, Schemas: schemas})
	}
	table, drift, err := providers.Condense(releases)
	if err != nil {
		return err
	}
	log.Printf("%s: %d bytes, %+v", provider, len(table), drift)
	return os.WriteFile(filepath.Join(dir, provider+".txt.gz"), table, 0o644)
}
