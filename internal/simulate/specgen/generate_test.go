package specgen

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/cue/hints"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

// serve returns the schema of a #Spec and the API server's verdict on specs, or nil for no valid CRD.
func serve(t testing.TB, fields, definitions string) (*props, func(Object) bool) {
	t.Helper()
	module, err := schematest.Compile("Sample", fields, definitions)
	if err != nil {
		t.Fatalf("%v\n%s", err, module.Source)
	}
	d, _ := definition.FromModule(module.Value, func(string) bool { return true })
	if d == nil {
		return nil, nil
	}
	kind, err := customresource.New(d.CRD)
	if err != nil {
		return nil, nil
	}
	return d.Spec, func(spec Object) bool {
		_, problems := kind.Admit(module.Composite(text(spec)))
		return len(problems) == 0
	}
}

func text(value any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(b.String())
}

func hintsOf(t *testing.T, transform string) *renderer.Hints {
	t.Helper()
	file, err := parser.ParseFile("transform.cue", transform)
	if err != nil {
		t.Fatal(err)
	}
	return hints.Read([]*ast.File{file}, nil)
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		field, transform string
		// offered and free are expressions, of which each must match some value of x in that class.
		offered, free []string
	}{
		{field: `x?: bool`, offered: []string{`null`, `true`, `false`}},
		{field: `x: *"a" | "b" | "c"`, offered: []string{`null`, `"b"`, `"c"`}},
		{field: `x: *3 | int & >=0 & <24`, offered: []string{`0`, `23`}},
		{field: `x: int & >=1 & <=4`, offered: []string{`1`, `2`, `3`, `4`}},
		{field: `x: int & >=1`, offered: []string{`1`}, free: []string{`65536`, `2147483648`}},
		{field: `x: int32`, free: []string{`-1`, `0`, `65536`}},
		{field: `x: uint32`, offered: []string{`0`}, free: []string{`65536`}},
		{field: `x: int & >=100000000000 & <=999999999999`, offered: []string{`100000000000`, `999999999999`}},
		{field: `x: number & >0 & <=1`, offered: []string{`0.001`, `1`}},
		{field: `x: int & >=1 & <=100 & math.MultipleOf(7)`, offered: []string{`7`, `98`}},
		{field: `x: int & >=1 & <=999`, transform: `_most: 40, let N = spec.x, if N > _most {}`, offered: []string{`39`, `40`, `41`}},
		{field: `x: int & >=1024 & <=49151`, transform: `port: 9090`, offered: []string{`9090`}},
		{field: `x: string & strings.MaxRunes(40)`, free: []string{`""`, `"[a-z]{40}"`, `".* .*"`}},
		{field: `x: string`, transform: `if spec.x == "gold" {}`, free: []string{`"gold"`}},
		{field: `x: =~"^[a-z][-a-zA-Z0-9_]{0,69}$"`, offered: []string{`"a"`, `".{70}"`, `".*-"`, `".*_"`, `".*A"`, `".*9"`}},
		{field: `x: =~"^(small|medium|large)$"`, offered: []string{`"small"`, `"medium"`, `"large"`}},
		{field: `x: =~"^([a-z]+\\.)+com$" & strings.MaxRunes(100)`, offered: []string{`"[a-z]{64,}\.com"`, `"([a-z]+\.){40,}com"`}},
		{field: `x: =~"^[a-z]"`, offered: []string{`".* .*"`}},
		{field: `x: =~"^(/[a-z.]+)+$"`, offered: []string{`".*/\.\."`}},
		{field: `x: strings.HasSuffix(".io") & strings.HasPrefix("api.")`, offered: []string{`"api\..*\.io"`}},
		{field: `x: net.IPCIDR`, offered: []string{`"[0-9.]+/\d+"`, `".*:.*/\d+"`}},
		{field: `x: time.Time`, offered: []string{`"2024-.*Z"`}},
		{field: `x: *1 | int & >=0 & <=5 | =~"^[0-9]+%$" @cuegate(intOrString)`, offered: []string{`0`, `"\d+%"`}},
		{field: `x: *"a" | "b" | null`, offered: []string{`"b"`}},
		{field: `x: [..."a" | "b"]`, offered: []string{`null`, `\["a"\]`, `\["a","b"\]`, `\["a","a"\]`}},
		{field: `x: [...int & >=1 & <=99] & list.UniqueItems() & list.MaxItems(9)`, offered: []string{`\[(\d+,){8}\d+\]`}},
		{field: `x: [...{a: "p" | "q", b: 1 | 2}]`, offered: []string{`\[{"a":"p","b":1},{"a":"p","b":2}\]`, `\[{"a":"p","b":1},{"a":"q","b":1}\]`}},
		{field: `x: {[=~"^[A-Z]+$"]: bool}`, offered: []string{`{"[A-Z]+":false,"[A-Z]+":true}`}},
		{field: `x?: {a?: 1 | 2, b?: 3 | 4} & matchN(1, [{a!: _}, {b!: _}])`, offered: []string{`{"a":1}`, `{"b":4}`}},
	} {
		schema, _ := serve(t, c.field, "")
		space := New(schema, Options{Hints: hintsOf(t, c.transform)})
		found := map[bool][]string{}
		for _, f := range space.Fields[2:] {
			for _, choice := range f.Choices {
				found[choice.Free] = append(found[choice.Free], text(space.Spec(space.Base().With(choice))["x"]))
			}
		}
		for free, wanted := range map[bool][]string{false: c.offered, true: c.free} {
			for _, want := range wanted {
				if !slices.ContainsFunc(found[free], regexp.MustCompile("^"+want+"$").MatchString) {
					t.Errorf("%s: no value matches %s with free = %v: %.300s", c.field, want, free, found[free])
				}
			}
		}
	}
}

func TestCountedNumbersStaySmall(t *testing.T) {
	schema, _ := serve(t, `n: *2 | int, m: int & >=1 & <=1000000, k: *0 | int & >=0 & <=1000, j: int & >=0 & <=1000`, "")
	space := New(schema, Options{Hints: hintsOf(t, `let N = spec.n, a: list.Range(0, N*spec.m, 1)
b: [for i, _ in many if i < spec.k {}], c: [for i in list.Range(0, 999, 1) if true && spec.j >= i {}]`)})
	for _, f := range space.Fields[2:] {
		for _, c := range f.Choices {
			if n, _ := Float(c.Value); n > maxCount || n > packedCount && c.role != costly {
				t.Errorf("%s may be %v in role %d", f, n, c.role)
			}
		}
	}
}

func TestPairingItemsCountsNothing(t *testing.T) {
	if hintsOf(t, `a: [for i, _ in [spec.port] for j, _ in [spec.port] if j < i {}]`).Of("port").Counted {
		t.Error("the port is taken for a count, so its bound would never be tried")
	}
}

func TestRowsCoverPairsAndTriples(t *testing.T) {
	schema, _ := serve(t, `a: bool, b: bool, c: bool, d: bool, e: "x" | "y" | "z", f?: {g: bool, h: int & >=0 & <=99}`, "")
	specs := Specs(schema, Options{}, 100, nil)
	if len(specs) > 50 {
		t.Errorf("%d specs, which is not packed", len(specs))
	}
	for _, parts := range [][]string{
		{`"a":true`, `"b":true`, `"c":true`}, {`"a":false`, `"d":true`, `"e":"z"`}, {`"e":"y"`, `"h":99`}, {`"g":true`, `"h":0`}, {`"b":true`, `"c":false`, `"g":true`},
	} {
		if !slices.ContainsFunc(specs, func(spec Object) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text(spec), part) })
		}) {
			t.Errorf("no spec has %s", parts)
		}
	}
	if again := Specs(schema, Options{}, 100, nil); !reflect.DeepEqual(specs, again) {
		t.Error("two runs differ")
	}
}

func TestRulesAcrossFields(t *testing.T) {
	schema, admits := serve(t, `tls: *false | bool, cert?: "a" | "b", min: *2 | int & >=1 & <=9, max: *3 | int & >=1 & <=9
		@cuegate(rule="!self.tls || has(self.cert)")
		@cuegate(rule="self.min <= self.max")`, "")
	specs := Specs(schema, Options{}, 100, admits)
	if i := slices.IndexFunc(specs, func(spec Object) bool { return !admits(spec) }); i >= 0 {
		t.Errorf("%s is refused", text(specs[i]))
	}
	for _, want := range []string{`"tls":true`, `"min":9`, `"max":1`} {
		if !strings.Contains(text(specs), want) {
			t.Errorf("no spec has %s", want)
		}
	}
}

func TestSeedsGiveRequiredValues(t *testing.T) {
	schema, _ := serve(t, `size: string, note?: string`, "")
	specs := Specs(schema, Options{Seeds: []Object{{"size": "1Gi", "note": "hello"}}}, 100, nil)
	if got := text(specs); !strings.HasPrefix(got, `[{"size":"1Gi"}`) || strings.Count(got, `"1Gi"`) != len(specs) || !strings.Contains(got, "hello") {
		t.Errorf("specs: %s", got)
	}
}

func TestMinimize(t *testing.T) {
	var fields []string
	for i := range 64 {
		fields = append(fields, fmt.Sprintf("f%02d: *false | bool", i))
	}
	schema, _ := serve(t, strings.Join(fields, "\n"), "")
	space, asked := New(schema, Options{}), 0
	row := space.Base()
	for _, f := range space.Fields[2:] {
		row = row.With(f.Exact(true))
	}
	needed := space.Minimize(space.Changes(row), func(row Row) bool {
		asked++
		return space.Spec(row)["f07"] == true && space.Spec(row)["f51"] == true
	})
	if got := text(space.Spec(space.Base().With(needed...))); got != `{"f07":true,"f51":true}` || asked > 24 {
		t.Errorf("%s, after %d questions", got, asked)
	}
}

// The generator has to get along with whatever the translator writes.
func TestRandomSchemas(t *testing.T) {
	var served, empty, rows, refused int
	for seed := range uint64(60) {
		sample := schematest.Generate(seed, 0)
		schema, admits := serve(t, sample.Fields, sample.Definitions)
		if schema == nil {
			continue
		}
		served++
		for _, spec := range Specs(schema, Options{}, 8, nil) {
			if rows++; !admits(spec) {
				refused++
			}
		}
		if len(Specs(schema, Options{}, 1, admits)) == 0 {
			empty++
			t.Logf("no spec for\n%s\n%s", sample.Fields, sample.Definitions)
		}
	}
	if served < 40 || empty*20 > served || refused*4 > rows {
		t.Errorf("of %d schemas %d got no spec; of %d unchecked specs %d are refused", served, empty, rows, refused)
	}
}

func FuzzPattern(f *testing.F) {
	for _, seed := range []string{`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`, `^(\d+(ms|s))+$`, `(?i)^ab|c$`, `^(a*)*$`, `^[^:]{3,5}é?$`, `^((a{1,9}){9})?.$`, `x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		re, err := regexp.Compile(expression)
		if err != nil {
			return
		}
		p := parse(expression)
		texts := p.all(fewValues)
		for _, style := range append(p.styles(true), style{}, plainStyle(7), style{length: longText}, style{length: longText, wide: true}) {
			texts = append(texts, p.draw(style))
		}
		inner := strings.TrimSuffix(strings.TrimPrefix(expression, "^"), "$")
		for _, text := range texts {
			// Assertions within an expression are not followed, and very long matches are cut.
			if !re.MatchString(text) && len(text) < 4*longestText && !regexp.MustCompile(`[$\\]|(^|[^\[])\^|\[\^\x00`).MatchString(inner) {
				t.Errorf("%q does not match %s", text, expression)
			}
		}
	})
}
