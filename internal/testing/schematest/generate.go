package schematest

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Sample is a random #Spec, made only of what a schema can express, and specs near its edges.
type Sample struct {
	Fields, Definitions string
	// Library is the package that a sample of GenerateUnified imports.
	Library string
	Specs   []string
}

// Generate returns the sample for a seed.
func Generate(seed uint64, specs int) Sample {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	root := g.fields(0)
	sample := Sample{Fields: root.cue, Definitions: strings.Join(g.definitions, "\n")}
	for range specs {
		sample.Specs = append(sample.Specs, root.draw())
	}
	return sample
}

type generator struct {
	*rand.Rand
	definitions []string
	// unified has fields declared more than once, and definitions imported.
	unified bool
	// validators counts the list and struct validators around the type being made. CUE 0.17
	// forgets that structs under one are closed, so no unknown field is tried there.
	validators int
}

// under returns a function that ends the reach of the validator, which may be "".
func (g *generator) under(validator string) (end func()) {
	was := g.validators
	if validator != "" {
		g.validators++
	}
	return func() { g.validators = was }
}

// typ is a CUE expression and a way to draw JSON that mostly satisfies it.
type typ struct {
	cue  string
	draw func() string
	// scalar is set for a string, a number or a bool that cannot be null.
	scalar bool
	// example is an admitted value, and looser a type that admits more. Both may be "".
	example, looser string
}

// scalars pairs expressions with values on both sides of their edges, admitted ones first.
var scalars = [][]string{
	{`string`, `"a"`, `""`, `"b"`},
	{`bool`, `true`, `false`, `true`},
	{`int`, `1`, `-3`, `1.5`},
	{`number`, `0.5`, `2`, `2.0`},
	{`int & >=1 & <10`, `1`, `9`, `0`, `10`},
	{`>0 & <=1.5`, `1.5`, `1`, `0`, `1.75`},
	{`>=0.5 & <2.5`, `0.5`, `2`, `0`, `2.5`},
	{`uint8 & !=7`, `0`, `255`, `7`, `256`},
	{`int & math.MultipleOf(3)`, `3`, `-6`, `4`},
	{`(1 | 2 | 4)`, `1`, `4`, `3`},
	{`(1 | 2.5)`, `1`, `2.5`, `1.5`},
	{`("a" | "b")`, `"a"`, `"b"`, `"c"`},
	{`("auto" | =~"^[0-9]+$")`, `"auto"`, `"12"`, `"a1"`},
	{`=~"^a" & !~"z$"`, `"a"`, `"ab"`, `"az"`, `"b"`},
	{`strings.MinRunes(1) & strings.MaxRunes(2)`, `"é"`, `"ab"`, `""`, `"abc"`},
	{`strings.HasPrefix("a.") & !="a."`, `"a.b"`, `"a.."`, `"a."`, `"ab"`},
	{`>="b" & <"d"`, `"b"`, `"cz"`, `"az"`, `"d"`},
	{`string & net.IPv4`, `"1.2.3.4"`, `"0.0.0.0"`, `"1.2.3.04"`},
	{`string & net.IPCIDR`, `"1.2.3.4/32"`, `"::/0"`, `"::/129"`},
	{`string & matchN(1, [=~"a", =~"b"])`, `"a"`, `"b"`, `"ab"`},
}

func (g *generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) value(depth int) typ {
	t := g.plain(depth)
	if g.chance(20) {
		t.cue = g.define(t.cue)
	}
	plain := t.draw
	t.draw = func() string {
		if g.chance(3) {
			return g.pick(`null`, `null`, `7`, `"a"`, `true`, `[]`, `{}`)
		}
		return plain()
	}
	if usual := t.draw; g.chance(10) {
		t.cue = "(null | " + t.cue + ")"
		t.scalar = false
		t.looser = ""
		t.draw = func() string { return g.pick("null", usual(), usual()) }
	}
	return t
}

// define returns a reference to a new definition.
func (g *generator) define(expr string) string {
	name := fmt.Sprintf("#T%d", len(g.definitions))
	g.definitions = append(g.definitions, name+": "+expr)
	if g.unified {
		return "lib." + name
	}
	return name
}

func (g *generator) plain(depth int) typ {
	switch n := g.IntN(100); {
	case depth > 2 || n < 50:
		return g.scalar()
	case n < 65:
		return g.list(depth)
	case n < 75:
		return g.dictionary(depth)
	case n < 78:
		return typ{cue: "{...}", draw: func() string { return g.pick(`{}`, `{"a": {"b": [1, null]}}`) }}
	}
	return g.fields(depth + 1)
}

func (g *generator) scalar() typ {
	row := scalars[g.IntN(len(scalars))]
	t := typ{cue: row[0], scalar: true, example: row[1], draw: func() string {
		if g.chance(12) {
			return g.pick(row[3:]...)
		}
		return g.pick(row[1:3]...)
	}}
	if g.unified && g.chance(15) {
		return g.quantity()
	}
	if g.chance(40) {
		t.cue = "(*" + g.pick(row[1:3]...) + " | " + t.cue + ")"
	}
	return t
}

func (g *generator) list(depth int) typ {
	validator := g.pick("", "", " & list.MinItems(1)", " & list.MaxItems(2)")
	defer g.under(validator)()
	item := g.value(depth + 1)
	t := typ{cue: "[..." + item.cue + "]" + validator}
	if item.canNest() {
		t.example, t.looser = "["+item.example+"]", "[...]"
	}
	if item.scalar && g.chance(30) {
		t.cue += " & list.UniqueItems()"
	}
	t.draw = func() string {
		items := make([]string, g.IntN(4))
		for i := range items {
			items[i] = item.draw()
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return t
}

func (g *generator) dictionary(depth int) typ {
	validator := g.pick("", "", " & struct.MinFields(1)", " & struct.MaxFields(1)")
	defer g.under(validator)()
	value := g.value(depth + 1)
	key := "string"
	if depth == 0 && g.validators == 0 { // further down, a rule on keys needs bounds to fit the CEL budget
		key = g.pick("string", `=~"^k"`, `!="other"`)
	}
	var example, looser string
	if key == "string" {
		looser = "{...}"
	}
	if value.canNest() {
		example = `{"k1": ` + value.example + "}"
	}
	return typ{
		cue:     "{[" + key + "]: " + value.cue + "}" + validator,
		example: example,
		looser:  looser,
		draw: func() string {
			var entries []string
			for i, name := range []string{"k1", "k2", "other"} {
				if g.chance(70 - 30*i) {
					entries = append(entries, fmt.Sprintf("%q: %s", name, value.draw()))
				}
			}
			return "{" + strings.Join(entries, ", ") + "}"
		},
	}
}

// fields returns a struct, without its braces at the top.
func (g *generator) fields(depth int) typ {
	var decls, optional []string
	count := g.pick("", "", "", "1", ">=1", "<=1")
	defer g.under(count)()
	closed := g.validators == 0 && !g.unified // CUE also forgets it in a list that is unified with _
	types := make([]typ, 1+g.IntN(3))
	names := []string{"a", "b", "c-d"}
	for i := range types {
		types[i] = g.value(depth)
		marker := g.pick("", "", "?", "?", "!")
		decl := fmt.Sprintf("%q%s: %s", names[i], marker, types[i].cue)
		if g.unified && g.chance(60) {
			decl = g.declareTwice(fmt.Sprintf("%q%s", names[i], marker), types[i])
		}
		if marker == "?" && types[i].scalar {
			optional = append(optional, fmt.Sprintf("{%q!: _}", names[i]))
		}
		if g.chance(10) {
			decl = g.define("{" + decl + "}")
		}
		decls = append(decls, decl)
	}
	if g.chance(10) {
		decls = append(decls, "...")
	}
	text := strings.Join(decls, ", ")
	match := "matchN(" + count + ", [" + strings.Join(optional, ", ") + "])"
	switch matches := count != "" && len(optional) > 0; {
	case matches && depth == 0:
		text += ", " + match
	case matches:
		text = "{" + text + "} & " + match
	case depth > 0:
		text = "{" + text + "}"
	}
	return typ{cue: text, draw: func() string {
		var entries []string
		for i, t := range types {
			if g.chance(75) {
				entries = append(entries, fmt.Sprintf("%q: %s", names[i], t.draw()))
			}
		}
		if closed && g.chance(5) {
			entries = append(entries, `"extra": 1`)
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}}
}
