package release

import "testing"

func TestReadStep(t *testing.T) {
	const command = "\n\n    tfrewire convert\n"
	for message, want := range map[string]struct{ ours, closes bool }{
		"chore: tidy\n\nTfrewire-Format: 1\nTfrewire-Step: contract\n":       {true, true},
		"chore: tidy\r\n\r\nTfrewire-Step: repoint\r\nSigned-off-by: CI\r\n": {true, true},
		"Remove nothing yet\n\nTfrewire-Format: 1\nTfrewire-Step: bridge\n":  {true, false},
		"Bridge" + command + "\nTfrewire-Format: 2\nTfrewire-Step: bridge\n": {false, false},
		"Bridge the remote state blocks" + command:                           {true, false},
		"Remove the remote state blocks" + command:                           {true, true},
		"Call the converted versions of pinned modules" + command:            {true, true},
		"Add an output\n": {false, false},
	} {
		if ours, closes := readStep(message); ours != want.ours || closes != want.closes {
			t.Errorf("%q gives %v and %v, want %+v", message, ours, closes, want)
		}
	}
}
