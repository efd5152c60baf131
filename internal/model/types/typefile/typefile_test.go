package typefile_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/types/typefile"
)

func read(t *testing.T, changes ...tree.Change) (*typefile.File, error) {
	t.Helper()
	files, err := tree.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return typefile.Read(files.With(changes))
}

func holding(text string) tree.Change { return tree.Change{Path: typefile.Name, Data: []byte(text)} }

func TestEqualTypesGiveEqualBytes(t *testing.T) {
	const want = `{"version":1,"units":{"a":{},"b":{"x":{"type":["object",{"m":"bool","n":"number"}],"sensitive":true},"y":{"type":"string","too_large":true}}}}`
	for _, text := range []string{
		want,
		"\ufeff{\r\n" + `"units": {"b": {"y": {"too_large": true, "type": "string"}, "x": {"sensitive": true, "type": ["object", {"n": "number", "m": "bool"}]}}, "a": {}}, "version": 1}`,
	} {
		file, err := read(t, holding(text))
		if err != nil {
			t.Fatal(err)
		}
		if data, err := file.Bytes(); err != nil || strings.Join(strings.Fields(string(data)), "") != want {
			t.Errorf("got %s, %v", data, err)
		}
	}
}

func TestAnAbsentFileIsEmpty(t *testing.T) {
	if file, err := read(t); err != nil || file.Version != typefile.Version || file.Units == nil || len(file.Units) > 0 {
		t.Errorf("got %+v, %v", file, err)
	}
}

func TestABadFileIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"{\n<<<<<<< HEAD\n}":          "line 2",
		"":                            "Restore the file",
		"[]":                          "Restore the file",
		`{"units": {}}`:               "lacks its version",
		`{"version": 3, "units": []}`: "Upgrade tfrewire",
		`{"version": 1, "units": {"a": {"x": {}}}}`:                                         "The output x of a has no type",
		`{"version": 1, "units": {"a": {"x": {"type": "text"}}}}`:                           `"text"`,
		`{"version": 1, "units": {"a": {"x": {"type": ["list", null]}}}}`:                   "Restore the file",
		`{"version": 1, "units": {"a": {"x": {"type": ["object", {"a": "bool"}, ["b"]]}}}}`: "Restore the file",
	} {
		if _, err := read(t, holding(text)); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), typefile.Name) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}
