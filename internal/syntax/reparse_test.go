package syntax

import (
	"reflect"
	"testing"
)

func FuzzReparseEqualsParse(f *testing.F) {
	const head = "# A header.\nname = 1\n\nvariable \"é\" {\n  default = a[*].b\n}\n"
	for _, tail := range [][2]string{
		{"", "\nvariable \"b\" {}\n"}, {"b {}\n", ""}, {"x = 1\n", "x = 2\n"}, {"", "name = 2\n"}, {"", "}"}, {"", BOM + "b {}"},
		{"b {} # note\n", "b {} # note\nc {}"}, {"b {}\r\n", "b {}\r\nc = <<X\r\nX\r\n"}, {"b {}", "b {} c"},
	} {
		f.Add(head, tail[0], tail[1])
		f.Add(BOM+head, tail[0], tail[1])
	}
	f.Fuzz(func(t *testing.T, same, was, now string) {
		got, want := Reparse(Parse("a.hcl", []byte(same+was)), []byte(same+now)), Parse("a.hcl", []byte(same+now))
		if !reflect.DeepEqual(got.Err, want.Err) || !reflect.DeepEqual(got.Body(), want.Body()) {
			t.Errorf("got %#v, %v\nwant %#v, %v", got.Body(), got.Err, want.Body(), want.Err)
		}
	})
}

func TestReparseSharesWhatIsUnchanged(t *testing.T) {
	earlier := Parse("a.tf", []byte("a {}\nb {}\n"))
	later := Reparse(earlier, []byte("a {}\nc {}\n"))
	if later.Body().Blocks[0] != earlier.Body().Blocks[0] || len(later.Blocks("c")) != 1 {
		t.Errorf("got %#v", later.Body().Blocks)
	}
}
