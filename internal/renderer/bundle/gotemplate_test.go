package bundle

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// values draws the values of bundles, and composites that have some of their fields.
type values struct{ *rand.Rand }

func pick[T any](v values, choices ...T) T { return choices[v.IntN(len(choices))] }

func (v values) scalar() any {
	return pick[any](v, "", "text", `"}} {{ $xr \`, "two\nlines", "é\u2028", false, true, int64(0), int64(-3), int64(12345678901), 1.5)
}

func (v values) field() Field {
	field := Field{Path: fieldpath.Parse(pick(v, "spec.a", "spec.b.c", "spec.list[0]", "spec.list[2]", "spec.rows[1].name", "spec.grid[0][1]"))}
	if v.IntN(3) == 0 {
		field.Static, field.HasStatic = pick(v, v.scalar(), any(tree{"k": v.scalar()})), true
	}
	if v.IntN(3) == 0 {
		field.ByPlan = pick(v, map[string]string{"small": "s"}, map[string]string{"small": "s", "medium": "", "large": "l"})
	}
	return field
}

func (v values) value(depth int) any {
	switch v.IntN(4 + 2*min(depth, 1)) {
	case 0:
		return pick(v, v.scalar(), nil)
	case 1, 2:
		return v.field()
	case 3:
		return Text{"a-", Field{Path: v.field().Path}, Field{Path: v.field().Path}}
	case 4:
		return []any{v.value(depth - 1), v.value(depth - 1)}[:v.IntN(3)]
	}
	fields := tree{}
	for range v.IntN(4) {
		fields[pick(v, "", "-", "a.b", `"`, "key")] = v.value(depth - 1)
	}
	return fields
}

func (v values) composite() tree {
	list := func() []any { return []any{v.scalar(), v.scalar(), v.scalar()}[:v.IntN(4)] }
	spec := tree{"a": v.scalar(), "b": tree{"c": v.scalar()}, "list": list(), "rows": []any{tree{}, tree{"name": v.scalar()}}[:v.IntN(3)], "grid": []any{list()}}
	for _, key := range sortedKeys(spec) {
		if v.IntN(3) == 0 {
			delete(spec, key)
		}
	}
	spec["parameters"] = tree{"plan": pick(v, planNames...)}
	return tree{"spec": spec}
}

func templateAgrees(t *testing.T, seed uint64) {
	v := values{rand.New(rand.NewPCG(seed, 1))}
	value := tree{"value": v.value(3)}
	xr := v.composite()
	text := "{{ $xr := . }}{{ toJson " + goTemplate(value) + " }}"
	parsed, err := template.New("").Funcs(sprig.TxtFuncMap()).Parse(text)
	if err != nil || strings.Contains(text, "\n") {
		t.Fatalf("%v, in %s", err, text)
	}
	var got strings.Builder
	if err := parsed.Execute(&got, xr); err != nil {
		t.Fatalf("%v, in %s", err, text)
	}
	evaluated, _ := evaluate(value, xr)
	if want, _ := json.Marshal(evaluated); got.String() != string(want) {
		t.Fatalf("%s\ngives %s\nwant  %s\nfor %v", text, &got, want, xr)
	}
}

func TestTheTemplateFormGivesTheDescribedValue(t *testing.T) {
	for seed := range uint64(1000) {
		templateAgrees(t, seed)
	}
}

func FuzzTemplateForm(f *testing.F) {
	f.Add(uint64(1))
	f.Fuzz(templateAgrees)
}
