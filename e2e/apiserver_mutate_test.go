package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var (
	oddStrings = []any{
		"", "a", "Upper", "a b", "a.b", "a_b", "a/b", "-a", "1a", "80", "/", "../a", "*", "150%", "10%", "1GB", "5Gi", "512m", "-1",
		"10.0.0.1", "10.0.0.1/8", "010.0.0.0/8", "::1", "https://a.example.org", "*.example.org", "* * * * * *", "@hourly",
		"None", "Always", "Never", "Recreate", "OnDelete", "Exists", "NodePort", "LoadBalancer", "ExternalName", "SCTP", "Cluster",
		strings.Repeat("a", 16), strings.Repeat("a", 64), strings.Repeat("a", 254),
	}
	oddNumbers = []any{int64(0), int64(-1), int64(1), int64(2), int64(7), int64(101), int64(65536), int64(2000000000), int64(4294967297), 1.5}
	oddTypes   = []any{nil, true, int64(1), "a", []any{}, []any{"a"}, []any{nil}, map[string]any{}, map[string]any{"a": "b"}}
	oddNames   = []string{"a", "Upper", "a.b", "a_b", "a:b", "1a", "a-", strings.Repeat("a", 53), strings.Repeat("a", 64), strings.Repeat("a", 254)}
)

// mutator makes one small change to a valid object, of the sort that an author might make.
type mutator struct {
	random *rand.Rand
	// fields holds every field seen under a key of that name, so that a Service may get
	// another Service's fields and a container another container's.
	fields map[string][]seenField
}

type seenField struct {
	key   string
	value any
}

func newMutator(seed uint64, valid []*unstructured.Unstructured) *mutator {
	m := &mutator{random: rand.New(rand.NewPCG(seed, 0)), fields: map[string][]seenField{}}
	for _, object := range valid {
		fieldpath.Walk(object.Object, func(at fieldpath.Path, value any) bool {
			if n := len(at); n > 1 && !at[n-1].IsIndex && at[n-1].Key != "name" && at[n-1].Key != "namespace" {
				holder := holderName(object, at[:n-1])
				m.fields[holder] = append(m.fields[holder], seenField{at[n-1].Key, value})
			}
			return true
		})
	}
	return m
}

func holderName(object *unstructured.Unstructured, at fieldpath.Path) string {
	if len(at) == 1 && at[0].Key == "spec" {
		return object.GetKind()
	}
	for _, step := range slices.Backward(at) {
		if !step.IsIndex {
			return step.Key
		}
	}
	return ""
}

func pickOne[T any](m *mutator, from []T) T { return from[m.random.IntN(len(from))] }

// mutate returns a changed copy, where it was changed, and how.
func (m *mutator) mutate(valid *unstructured.Unstructured, mayRename bool) (*unstructured.Unstructured, fieldpath.Path, string) {
	object := valid.DeepCopy()
	if mayRename && m.random.IntN(20) == 0 {
		object.SetName(pickOne(m, oddNames))
		return object, fieldpath.New("metadata", "name"), fmt.Sprintf("set to %.20q", object.GetName())
	}
	var places []fieldpath.Path
	fieldpath.Walk(object.Object, func(at fieldpath.Path, _ any) bool {
		// These make up the request's URL.
		if !slices.Contains([]string{"", "apiVersion", "kind", "metadata", "metadata.name", "metadata.namespace"}, at.String()) {
			places = append(places, at)
		}
		return true
	})
	at := pickOne(m, places)
	value, _ := at.Get(object.Object)
	last, roll := at[len(at)-1], m.random.IntN(100)
	set := func(at fieldpath.Path, value any) (*unstructured.Unstructured, fieldpath.Path, string) {
		setValue(object.Object, at, runtime.DeepCopyJSONValue(value))
		return object, at, fmt.Sprintf("set to %.60s", fmt.Sprintf("%#v", value))
	}
	switch {
	case roll < 15:
		removeValue(object.Object, at)
		return object, at, "removed"
	case roll < 20 && !last.IsIndex:
		removeValue(object.Object, at)
		return set(at[:len(at)-1].Key(last.Key+pickOne(m, []string{"s", " x", "/a/b"})), value)
	case roll < 32:
		return set(at, pickOne(m, oddTypes))
	}
	switch value := value.(type) {
	case map[string]any:
		if seen := m.fields[holderName(object, at)]; len(seen) > 0 {
			field := pickOne(m, seen)
			return set(at.Key(field.key), field.value)
		}
	case []any:
		return set(at, append(slices.Clone(value), pickOne(m, value)))
	case bool:
		return set(at, !value)
	case int64, float64:
		return set(at, pickOne(m, oddNumbers))
	}
	return set(at, pickOne(m, oddStrings))
}

func setValue(object map[string]any, at fieldpath.Path, value any) {
	parent, _ := at[:len(at)-1].Get(object)
	if last := at[len(at)-1]; last.IsIndex {
		parent.([]any)[last.Index] = value
	} else {
		parent.(map[string]any)[last.Key] = value
	}
}

func removeValue(object map[string]any, at fieldpath.Path) {
	parent, _ := at[:len(at)-1].Get(object)
	if last := at[len(at)-1]; last.IsIndex {
		setValue(object, at[:len(at)-1], slices.Delete(parent.([]any), last.Index, last.Index+1))
	} else {
		delete(parent.(map[string]any), last.Key)
	}
}
