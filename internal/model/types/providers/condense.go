package providers

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Release is one sample of a provider.
type Release struct {
	Version string
	Schemas *Schemas
}

// Drift counts how far types differ between the samples: the evidence for what the table trusts.
type Drift struct {
	Primitives, ChangedPrimitives int
	// SwappedCollections were both a list and a set within one major version.
	Collections, SwappedCollections int
}

// sighting is an attribute as one release has it. code is empty for a type that a table cannot hold.
type sighting struct {
	major, code string
	nullable    bool
}

// Condense makes a provider's built-in table out of what its releases agree on.
func Condense(releases []Release) ([]byte, Drift, error) {
	var text bytes.Buffer
	var drift Drift
	versions := make([]string, len(releases))
	for i, release := range releases {
		versions[i] = release.Version
	}
	text.WriteString(header + strings.Join(versions, " ") + "\n")
	resources := sightings(releases)
	for _, resource := range slices.Sorted(maps.Keys(resources)) {
		text.WriteString(resource)
		for _, name := range slices.Sorted(maps.Keys(resources[resource])) {
			seen := resources[resource][name]
			drift.count(seen)
			if code := agreedCode(seen); code != "" {
				fmt.Fprintf(&text, " %s=%s", name, code)
			}
		}
		text.WriteString("\n")
	}
	compressed, err := compress(text.Bytes())
	return compressed, drift, err
}

// sightings are keyed by resource, then by attribute.
func sightings(releases []Release) map[string]map[string][]sighting {
	resources := map[string]map[string][]sighting{}
	for _, release := range releases {
		major, _, _ := strings.Cut(release.Version, ".")
		for key, resource := range release.Schemas.parsed {
			seen := resources[key.String()]
			if seen == nil {
				seen = map[string][]sighting{}
				resources[key.String()] = seen
			}
			for name, attribute := range resource.attributes {
				seen[name] = append(seen[name], sighting{major, codeOf(attribute), attribute.Nullable})
			}
		}
	}
	return resources
}

func codeOf(attribute Attribute) string {
	for code, codeType := range typeCodes {
		if codeType.Equals(attribute.Type) {
			return code
		}
	}
	return ""
}

// agreedCode is empty unless every release gives the same type, and a table can hold it.
func agreedCode(seen []sighting) string {
	code := seen[0].code
	switch {
	case code == "" || slices.ContainsFunc(seen, func(s sighting) bool { return s.code != code }):
		return ""
	case slices.ContainsFunc(seen, func(s sighting) bool { return s.nullable }):
		return code + "?"
	}
	return code
}

func (d *Drift) count(seen []sighting) {
	var primitive, collection bool
	lists, sets := map[string]bool{}, map[string]bool{}
	for _, s := range seen {
		codeType := typeCodes[s.code]
		primitive = primitive || codeType.IsPrimitiveType()
		collection = collection || codeType.IsCollectionType()
		lists[s.major] = lists[s.major] || codeType.IsListType()
		sets[s.major] = sets[s.major] || codeType.IsSetType()
	}
	if primitive {
		d.Primitives++
		if agreedCode(seen) == "" {
			d.ChangedPrimitives++
		}
	}
	if collection {
		d.Collections++
		if slices.ContainsFunc(seen, func(s sighting) bool { return lists[s.major] && sets[s.major] }) {
			d.SwappedCollections++
		}
	}
}

func compress(text []byte) ([]byte, error) {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(text)
	err = errors.Join(err, writer.Close())
	return compressed.Bytes(), err
}
