package secrets

import (
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

type object = map[string]any

var wrapped = object{"kind": "Object", "manifest": object{
	"kind": "Secret", "type": "Opaque", "metadata": object{"name": "orders-db"},
	"stringData": object{"password": `sword"fish`, "database": "orders", "pem": "first line of it\nsecond line of it\n", "port": "5432"},
	"data":       object{"token": "bWFybGluMQ=="},
}}

func TestScrubFindsEveryForm(t *testing.T) {
	var set Set
	set.Collect(wrapped)
	for _, value := range []string{`sword"fish`, `sword\"fish`, "c3dvcmQiZmlzaA==", "marlin1", "bWFybGluMQ==", "second line of it"} {
		if got := set.Scrub("<" + value + ">"); got != "<"+Hidden+">" {
			t.Errorf("%s gives %s", value, got)
		}
	}
	if text := "Opaque orders-db 5432"; set.Scrub(text) != text {
		t.Errorf("got %s", set.Scrub(text))
	}
}

func TestShowHidesByPath(t *testing.T) {
	fieldpath.Walk(wrapped, func(at fieldpath.Path, value any) bool {
		shown := Show(wrapped, at, value)
		if slices.ContainsFunc([]string{"sword", "5432", "bWFy"}, func(part string) bool { return strings.Contains(shown, part) }) {
			t.Errorf("%s shows %s", at, shown)
		}
		return true
	})
	if got := Show(wrapped, fieldpath.New("manifest", "type"), "Opaque"); got != `"Opaque"` {
		t.Errorf("got %s", got)
	}
}

func TestLines(t *testing.T) {
	lines := []string{"kind: Secret", "data:", "  a: b", "", "  c: d", "type: Opaque"}
	if got := Lines(lines); !slices.Equal(got, []bool{false, true, true, true, true, false}) {
		t.Error(got)
	}
	if lines[0] = "kind: ConfigMap"; slices.Contains(Lines(lines), true) {
		t.Error("a ConfigMap's lines are hidden")
	}
}
