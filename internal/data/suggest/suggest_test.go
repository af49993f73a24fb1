package suggest

import "testing"

func TestClosestAndSlip(t *testing.T) {
	known := []string{"replicas", "image", "imagePullPolicy"}
	for word, want := range map[string][2]string{
		"replica":   {"replicas", "replicas"},
		"Replicas":  {"replicas", "replicas"},
		"repilcas":  {"replicas", "replicas"},
		"replicate": {"replicas", ""},
		"imagePull": {"imagePullPolicy", ""},
		"replicas":  {},
		"port":      {},
		"":          {},
	} {
		if got := [2]string{Closest(word, known), Slip(word, known)}; got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
