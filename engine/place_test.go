package engine_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

func TestPlaceFollowsHelpers(t *testing.T) {
	result := render(t, load(t, `_labels: {
	app: "web"
}
out: resources: a: object: metadata: {
	labels: _labels
}`), engine.Input{})
	metadata := fieldpath.New("resources", "a", "object", "metadata")
	equal(t, result.Place(metadata.Key("labels", "app")).Line, 3)
	equal(t, result.Place(metadata.Key("name")).Line, 5)
}

func TestAPlaceDoesNotDependOnEarlierOnes(t *testing.T) {
	m := load(t, `out: input: metadata: name: string
out: resources: a: object: {
	if out.input.metadata.name == "one" {x: 1}
	if out.input.metadata.name == "two" {x: 2}
	list: [
		{x: 3},
		{x: 4},
	]
}
out: resources: b: object: {
	x: 5
}`)
	one, two := render(t, m, engine.Input{Name: "one"}), render(t, m, engine.Input{Name: "two"})
	a, b := fieldpath.New("resources", "a", "object"), fieldpath.New("resources", "b", "object")
	cases := []struct {
		result *engine.Result
		path   engine.Path
		line   int
	}{
		{one, a.Key("x"), 4},
		{two, a.Key("x"), 5},
		{one, a.Key("list"), 6},
		{one, a.Key("list").Index(0).Key("x"), 7},
		{one, a.Key("list").Index(1).Key("x"), 8},
		{one, a.Key("list").Index(2).Key("x"), 6},
		{one, b.Key("x"), 12},
		{two, b.Key("missing", "x"), 11},
	}
	var group sync.WaitGroup
	for seed := range uint64(2) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 300 {
				c := cases[random.IntN(len(cases))]
				if got := c.result.Place(c.path).Line; got != c.line {
					t.Errorf("%s is on line %d, want %d", c.path, got, c.line)
					return
				}
			}
		})
	}
	group.Wait()
}

// A further finding on an object must cost far less than its render, however wide it is.
func BenchmarkPlaceInAWideObject(b *testing.B) {
	const keys = 5000
	var text strings.Builder
	for i := range keys {
		fmt.Fprintf(&text, "k%d: 1\n", i)
	}
	result := render(b, load(b, "out: resources: a: object: data: {\n"+text.String()+"}"), engine.Input{})
	for i := 0; b.Loop(); i++ {
		result.Place(fieldpath.New("resources", "a", "object", "data", fmt.Sprint("k", i%keys)))
	}
}
