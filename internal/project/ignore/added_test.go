package ignore

import "testing"

func TestAdded(t *testing.T) {
	const before = "a: 1 # cuegate:ignore x/y fine\nb: 1\nc: 1 # cuegate:ignore change/api fine\nd: 1 # cuegate:ignore x/z\n"
	for after, want := range map[string]int{
		before: 1, // the one with no reason was never in force
		"b: 1\n\n# cuegate:ignore x/y fine\n  a:  1\n":                     0,
		"a: 1 # cuegate:ignore x/y reworded\n":                             0,
		"a: 2 # cuegate:ignore x/y fine\n":                                 0,
		"b: 1 # cuegate:ignore x/y fine\n":                                 1,
		"a: 1 # cuegate:ignore x/other fine\n":                             1,
		"a: 1 # cuegate:ignore x/y fine\na: 1 # cuegate:ignore x/y fine\n": 1,
		"c: 2 # cuegate:ignore change/api fine\n":                          1,
		"d: 1 # cuegate:ignore x/z now with a reason\n":                    1,
	} {
		if got := scan("f.yaml", []byte(after)).Added(scan("f.yaml", []byte(before))); len(got) != want {
			t.Errorf("%q: got %d new comments, want %d", after, len(got), want)
		}
	}
}
