package schematest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
)

// GenerateUnified returns a sample as other people write schemas: its types are imported, and its
// fields are declared more than once, with a default beside the type. It is for CompileImporting.
func GenerateUnified(seed uint64, specs int) Sample {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), unified: true}
	root := g.fields(0)
	sample := Sample{Fields: root.cue, Library: strings.ReplaceAll(strings.Join(g.definitions, "\n"), "lib.#", "#")}
	for range specs {
		sample.Specs = append(sample.Specs, root.draw())
	}
	return sample
}

// declareTwice returns declarations of a field that together admit what its type does.
func (g *generator) declareTwice(label string, t typ) string {
	looser := cmp.Or(t.looser, "_")
	if t.example == "" {
		return fmt.Sprintf("%s: %s, %[1]s: %[3]s", label, t.cue, looser)
	}
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("%s: %s, %[1]s: *%[3]s | %s", label, t.cue, t.example, looser)
	case 1:
		return fmt.Sprintf("%s: *%s | %s, %[1]s: _", label, t.example, t.cue)
	case 2:
		return fmt.Sprintf("%s: %s & (*%s | _)", label, t.cue, t.example)
	case 3:
		name := fmt.Sprintf("Default%d", g.Uint32())
		return fmt.Sprintf("let %s = %s, %s: %s, %[3]s: *%[1]s | %[5]s", name, t.example, label, t.cue, looser)
	}
	named := g.define(t.cue)
	return fmt.Sprintf("%s: %s, %[1]s: *%[3]s | %[2]s", label, named, t.example)
}

// quantity returns a number or a string, in one of the spellings that imported packages have.
func (g *generator) quantity() typ {
	spelling := g.pick(`int | string`, `matchN(1, [int, string])`, `matchN(>=1, [string, number])`)
	return typ{
		cue:     g.define(spelling),
		example: `"1Gi"`,
		draw:    func() string { return g.pick(`2`, `"500m"`, `"2Gi"`, `0`, `true`) },
	}
}

// canNest reports whether the example can be an item of a default. CUE completes a struct there
// from the default, which no schema for all items can say.
func (t typ) canNest() bool { return t.example != "" && !strings.Contains(t.example, "{") }
