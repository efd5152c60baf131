package spell

import "fmt"

// FreeName gives the first candidate that is not taken, or else the first with a number.
func FreeName(taken func(string) bool, candidates ...string) string {
	for _, name := range candidates {
		if !taken(name) {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := fmt.Sprintf("%s_%d", candidates[0], n); !taken(name) {
			return name
		}
	}
}
