package fieldpath

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestString(t *testing.T) {
	for want, path := range map[string]Path{
		"": nil, "spec.ports[0].name": New("spec", "ports").Index(0).Key("name"), `labels["a.b/c"]`: New("labels", "a.b/c"), `[""].a`: New("", "a"), `a["x\ny"]`: New("a", "x\ny"),
	} {
		if got := path.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExtendingSharesNothing(t *testing.T) {
	parent := New("a", "b", "c")[:1]
	first, second := parent.Key("x"), parent.Index(1)
	if first.String() != "a.x" || second.String() != "a[1]" || parent[:2].String() != "a.b" {
		t.Error(first, second, parent[:2])
	}
}

func TestDiffTakesWholeFloatsForIntegers(t *testing.T) {
	if found := Diff([]any{int64(2), 2.0, int64(2), nil}, []any{2.0, int64(2), "2"}); len(found) != 2 || found[0].Path.String() != "[2]" || !found[1].Removed {
		t.Errorf("%+v", found)
	}
}

// holds checks that each path of a names one value, and that Diff finds what tells a from b.
func holds(t *testing.T, a, b any) {
	names := map[string]bool{}
	Walk(a, func(at Path, value any) bool {
		if got, ok := at.Get(a); !ok || !reflect.DeepEqual(got, value) || names[at.String()] {
			t.Fatalf("%s in %v", at, a)
		}
		names[at.String()] = true
		return true
	})
	found := Diff(a, b)
	if (len(found) == 0) != reflect.DeepEqual(a, b) {
		t.Fatalf("%v and %v: %+v", a, b, found)
	}
	for _, d := range found {
		old, inOld := d.Path.Get(a)
		updated, inNew := d.Path.Get(b)
		if d.Added == inOld || d.Removed == inNew || !reflect.DeepEqual(old, d.Old) || !reflect.DeepEqual(updated, d.New) {
			t.Fatalf("%v and %v: %+v", a, b, d)
		}
	}
}

func random(r *rand.Rand, depth int) any {
	switch r.IntN(3 + depth) {
	case 0, 1:
		fields := map[string]any{}
		for range r.IntN(4) {
			fields[[]string{"a", "b", "a.b", "", "0", "[0]"}[r.IntN(6)]] = random(r, depth+2)
		}
		return fields
	case 2:
		return []any{random(r, depth+2), random(r, depth+2)}[:r.IntN(3)]
	}
	return []any{nil, true, "a", 1.5}[r.IntN(4)]
}

func TestPathsAndDiffs(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		a := random(r, 0)
		holds(t, a, a)
		holds(t, a, random(r, 0))
	}
}

func FuzzDiff(f *testing.F) {
	f.Add(`{"a": [1, {"b.c": null}]}`, `{"a": [1], "": {}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		var a, b any
		if json.Unmarshal([]byte(first), &a) == nil && json.Unmarshal([]byte(second), &b) == nil {
			holds(t, a, b)
		}
	})
}
