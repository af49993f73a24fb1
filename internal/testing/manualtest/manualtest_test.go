package manualtest

import (
	"maps"
	"slices"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestShownOutputIsComparedAndRewritten(t *testing.T) {
	c := command{output: []string{"first", omitted, "PASS (…)"}}
	if !outputMatches(c.output, []string{"first", "a", "b", "PASS (3)"}) {
		t.Error("an omission does not stand for lines")
	}
	if outputMatches(c.output, []string{"first", "FAIL (3)"}) || outputMatches(nil, []string{"noise"}) {
		t.Error("other output matches")
	}
	got := c.rewritten([]string{"reworded", "a", "b", "PASS (4)"})
	if want := []string{"reworded", omitted, "PASS (…)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSnippetsAreNamedAndIncluded(t *testing.T) {
	m := Read(t, testtree.New(t, map[string]string{
		"README.md":   "# Title\n```console\n$ true\n```\n",
		"docs/web.md": "# Web\n```cue\na: 1\n\nb: 2\n```\n## The `port`, again\n```yaml\n## no heading\n```\n```sh\ntrue\n```\n",
	}))
	want := []string{"web/intro.cue", "web/the-port-again.sh", "web/the-port-again.yaml"}
	if got := slices.Sorted(maps.Keys(m.Snippets)); !slices.Equal(got, want) {
		t.Errorf("the snippets are %q, want %q", got, want)
	}
	const text = "x: {\n\t@include web/intro.cue\n}\n"
	if got := m.expand(t, text); got != "x: {\n\ta: 1\n\n\tb: 2\n}\n" {
		t.Errorf("the include gives %q", got)
	}
	if got := m.Unused([]*Document{{Text: text}}); !slices.Equal(got, want[1:]) {
		t.Errorf("unused are %q, want %q", got, want[1:])
	}
}
