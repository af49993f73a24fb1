package external

import (
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	for _, test := range []struct {
		glob, image string
		want        bool
	}{
		{"example.com/acme/fn", "example.com/acme/fn:v1", true},
		{"example.com/acme/fn", "example.com/acme/fn:v1@sha256:aa", true},
		{"example.com/acme/fn", "example.com/acme/fn-other:v1", false},
		{"example.com/acme/fn", "example.com/acme/fn/below:v1", false},
		{"example.com/acme/*", "example.com/acme/fn:v1", true},
		{"example.com/acme/**", "example.com/acme/../other/fn:v1", false},
		{"*.example.com/fn", "example.org/a.example.com/fn:v1", false},
		{"example.com:5000/fn", "example.com:5000/fn:v1", true},
		{"example.com/fn:v1", "example.com/fn:v2", false},
		{"example.com/fn:v1", "example.com/fn:v1", true},
		{"example.com/fn:v1", "example.com/fn:v1@sha256:aa", false},
		{"example.com/fn@sha256:aa", "example.com/fn:v1@sha256:aa", true},
		{"example.com/fn@sha256:aa", "example.com/fn@sha256:bb", false},
		{"**", "", false},
	} {
		access := Access{Images: []string{test.glob}}
		if got := access.Allows(Function{Package: test.image}); got != test.want {
			t.Errorf("%s allows %q: %v", test.glob, test.image, got)
		}
	}
}

func TestOnlyLoopbackTargetsAreAddresses(t *testing.T) {
	for target, want := range map[string]string{
		"localhost:9443":             "127.0.0.1:9443",
		"dns:///localhost:7443":      "127.0.0.1:7443",
		"[::1]:9443":                 "[::1]:9443",
		"localhost":                  "",
		"localhost.example.com:9443": "",
		"dns:///example.com:9443":    "",
		"192.0.2.1:9443":             "",
		"unix:///function.sock":      "",
	} {
		if got, err := loopbackAddress(target); got != want || (err == nil) != (want != "") {
			t.Errorf("%s gives %q, %v", target, got, err)
		}
	}
}

func TestTheAdviceRepeatsOnlyAPlainRepository(t *testing.T) {
	for image, isRepeated := range map[string]bool{"example.com/fn:v1": true, "example.com/**": false, "example.com/a b": false} {
		advice := new(Access).HowToAllow(Function{Package: image})
		if strings.Contains(advice, "example.com") != isRepeated {
			t.Errorf("%s: %s", image, advice)
		}
	}
}
