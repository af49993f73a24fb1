package imagecontract

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// samples are shared with the module for component authors, which has a parser of its own.
const samples = "../../../component/testdata/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestParseSamples(t *testing.T) {
	paths := must(filepath.Glob(samples + "*valid/*.yaml"))
	if len(paths) == 0 {
		t.Skip("a download of this module lacks the nested one, which holds the samples")
	}
	for _, path := range paths {
		data := must(os.ReadFile(path))
		for _, saved := range [][]byte{data, append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
			_, err := Parse(path, saved)
			want := regexp.MustCompile(`^# line (\d+): (.*)`).FindSubmatch(data)
			if want == nil || err == nil {
				if want != nil || err != nil {
					t.Errorf("%s: got %v", path, err)
				}
				continue
			}
			if got := source.AsError(err, source.Place{}); fmt.Sprint(got.Place.Line) != string(want[1]) || !strings.Contains(got.Message, string(want[2])) {
				t.Errorf("%v, want %s", got, want[0])
			}
		}
	}
}

func TestParseLimit(t *testing.T) {
	data := []byte("requires: {}\n#" + strings.Repeat("x", maxSize))
	if _, err := Parse("c.yaml", data[:maxSize]); err != nil {
		t.Error(err)
	}
	if _, err := Parse("c.yaml", data[:maxSize+1]); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestMarshalMerges(t *testing.T) {
	widget := []contract.RequiredCRD{{Group: "a.io", Kind: "Widget"}}
	data, omitted, err := Marshal(
		contract.Requires{CRDs: widget, Secrets: []contract.RequiredObject{{Name: "a", Keys: []string{"y"}}, {Name: "*-b"}}, Services: []contract.RequiredObject{{Name: "c"}}},
		contract.Requires{CRDs: widget, Secrets: []contract.RequiredObject{{Name: "a", Keys: []string{"on", "y"}}}},
	)
	want := contract.Requires{CRDs: widget, Secrets: []contract.RequiredObject{{Name: "a", Keys: []string{"on", "y"}}}}
	if diff := cmp.Diff(want, must(Parse("", must(data, err))).Requires) + cmp.Diff([]string{`Secret "*-b"`, `Service "c"`}, omitted); diff != "" {
		t.Error(diff)
	}
	if data, _, _ := Marshal(contract.Requires{}); data != nil {
		t.Errorf("no needs gave %q", data)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("requires: {crds: [{group: a, kind: B}], secrets: [{name: a, keys: [k]}], containers: [{env: [A], args: {required: [--a]}}]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse("c.yaml", data)
		if err != nil {
			return
		}
		if written, _, err := Marshal(c.Requires); err == nil && written != nil && len(written) <= maxSize {
			if _, err := Parse("c.yaml", written); err != nil {
				t.Errorf("what was written cannot be read: %v", err)
			}
		}
	})
}

func TestWildcardAgreesWithARegularExpression(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string) string {
		text := make([]byte, random.IntN(7))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	for range 5000 {
		pattern, text := word("ab*"), word("ab")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(text); Wildcard(pattern, text) != want {
			t.Fatalf("%q on %q: want %v", pattern, text, want)
		}
	}
}

func TestListed(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, c := range []struct {
		pattern, image string
		want           bool
	}{
		{"r.example/platform/*", "r.example/platform/a/b:v1", true},
		{"r.example/platform/*", "r.example/platform-other/a:v1", false},
		{"r.example/platform/*", "other.example/r.example/platform/a:v1", false},
		{"r.example/a", "r.example/a:v1" + digest, true},
		{"r.example/a", "r.example/ab", false},
		{"r.example/a:v1*", "r.example/a:v1.2", true},
		{"r.example/a:v1*", "r.example/a:v2", false},
		{"r.example:5000/a", "r.example:5000/a", true},
		{"*.example/*", "r.example/a", true},
		{"*.example/*", "other.test/r.example/a", false},
		{"*/operator", "r.example/platform/operator:v1", true},
		{"docker.io/library/*", "nginx", true},
		{"nginx", "nginx:1", true},
	} {
		if got := Listed([]string{c.pattern}, c.image); got != c.want {
			t.Errorf("%s on %s: %v", c.pattern, c.image, got)
		}
	}
}

func commandLine(container string) CommandLine {
	var body any
	_ = yaml.Unmarshal([]byte(container), &body)
	return ReadCommandLine(fieldpath.Root(body))
}

func TestReadCommandLine(t *testing.T) {
	for container, want := range map[string]string{
		`{args: []}`:                         "default",
		`{args: [--a, x, -b, --c=-d, "--"]}`: "--a -b --c",
		`{args: [--offset, "-1", --ratio, "-.5", "-", "-----BEGIN X"]}`:         "--offset --ratio",
		`{args: [--jvm, "-Xmx1g -Xms1g", "--a=b c", "--token secret"]}`:         "--jvm --a --token",
		`{command: [/sbin/tini, -p, SIGTERM, -g, "--", app, --a, "--", --b]}`:   "--a --b",
		`{command: [dumb-init, --single-child, env, -u, X, -i, A=b, app, --a]}`: "--a",
		`{command: [env, -u]}`:                                                      "",
		`{command: [bash, -euo, pipefail, -c, "app --a"]}`:                          "script",
		`{command: [gosu, app, /bin/sh, -c, "app --a"]}`:                            "script",
		`{args: [sh, -c, "app --a"]}`:                                               "script",
		`{command: [app, --shell, /bin/bash, -c, file]}`:                            "--shell -c",
		`{command: [app, --shell=/bin/sh, -c, file]}`:                               "--shell -c",
		`{args: ["$(A)", "--b=$(B)", --c, "$(B)"], env: [{name: A, value: --a=1}]}`: "--a --b --c",
		`{args: [--a=1, "$(A)"], env: [{name: A, valueFrom: {}}]}`:                  "--a partial",
		`{args: ["--$(A)"]}`:                                                        "partial",
	} {
		line := commandLine(container)
		var got []string
		for _, flag := range line.Flags {
			got = append(got, flag.Text)
		}
		for word, is := range map[string]bool{"default": line.Default, "script": line.Script, "partial": line.Partial} {
			if is {
				got = append(got, word)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", container, got, want)
		}
	}
}

func TestShorthands(t *testing.T) {
	accepted := FlagNames([]string{"-v", "-i", "-t", "--name"})
	for flag, want := range map[string]bool{"-v5": true, "-it": true, "-name": true, "--v=2": true, "--it": false, "-ix": false, "-version": false} {
		if got := (Flag{Text: flag}).Among(accepted); got != want {
			t.Errorf("%s: %v", flag, got)
		}
	}
}

func FuzzReadCommandLine(f *testing.F) {
	f.Add(`{command: [env, -u, A, tini, "--", app], args: ["--a b", "$(A)"], env: [{name: A, value: x}]}`)
	f.Fuzz(func(t *testing.T, container string) {
		for _, flag := range commandLine(container).Flags {
			if FlagName(flag.Text) == "" || strings.ContainsAny(flag.Text, "= ") {
				t.Errorf("%q is not a flag without its value", flag.Text)
			}
		}
	})
}
