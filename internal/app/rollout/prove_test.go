package rollout

import "testing"

func TestRolloutOf(t *testing.T) {
	for message, want := range map[string]string{
		"Reworded\n\nTfrewire-Format: 1\nTfrewire-Step: wire\nTfrewire-Rollout: envs/qa\n": "envs/qa",
		"Wire 2 units\n\nPart of the rollout of envs/qa.\n\n    tfrewire rollout\n":        "envs/qa",
		"Wire 2 units\n\nTfrewire-Format: 1\nTfrewire-Step: wire\n":                        "",
		"Wire 2 units\n\nTfrewire-Format: 2\nTfrewire-Rollout: envs/qa\n":                  "",
		"Fix a typo\n": "",
	} {
		if got := rolloutOf(message); got != want {
			t.Errorf("%q gives %q, want %q", message, got, want)
		}
	}
}
