package layout

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"cuelang.org/go/cue/format"
)

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"a: {\n  b: 1\n}\n":              "2 the line is indented with spaces",
		"a: {\n\tb: 1\n\t\tc: [1]\n}\n":  "3 the field is not indented",
		"a: {\nb: 1\n}\n":                "2 the field is not indented",
		"a: 1 \nb: 2\n":                  "1 the line ends with white space",
		"a: 1\n\n\n\nb: 2\n":             "2 there is more than one blank line",
		"a: 1":                           "1 the last line has no line break",
		"a: b:1\n":                       "1 there is no space after the colon",
		"a : 1\n":                        "1 there is a space before the colon",
		"a: {b:   1}\n":                  "1 there is more than one space",
		"a: [1 , 2]\n":                   "1 there is a space before the comma",
		"a: 1\nlong: *2 | int\n":         "2 the value is not aligned",
		"a: \"\\(\"\\(1)\") \"\n\nb:2\n": "3 there is no space after the colon",
	} {
		fault := FirstFault([]byte(text))
		if fault == nil || !strings.HasPrefix(fmt.Sprint(fault.Line, " ", fault.Message), want) {
			t.Errorf("%q: got %v, want %s", text, fault, want)
		}
	}
}

// Each of these is left as it is by one release of `cue fmt`, and changed by another.
func TestEveryReleasesStyleIsAccepted(t *testing.T) {
	for _, text := range []string{
		"name:    \"a\"\nimage:   \"b\"\nenvFrom: [1]\n",
		"name:  \"a\"\nimage: \"b\"\nenvFrom: [1]\n",
		"#A:\n\t#B |\n\t\t#C\n",
		"#A:\n\t#B |\n\t#C\n",
		"a: b & { // why\n\tc: 1\n}\n",
		"a: b & {// why\n\tc: 1\n}\n",
		"x: y: 1 @go(Y)\n",
	} {
		if fault := FirstFault([]byte(text)); fault != nil {
			t.Errorf("%q: %v", text, fault)
		}
	}
}

// formatsWithoutFault fails if the linked formatter's settled output has a fault.
func formatsWithoutFault(t *testing.T, text []byte) {
	FirstFault(text)
	once, err := format.Source(text)
	if err != nil {
		return
	}
	twice, _ := format.Source(once)
	if fault := FirstFault(once); fault != nil && bytes.Equal(once, twice) {
		t.Fatalf("%v, in:\n%s", fault, once)
	}
}

func TestFormattedTextHasNoFault(t *testing.T) {
	lines := []string{
		"a: 1", "longer:  *2 | int", "b: c: \"x\"", "d: {e: 1, f: 2}", "g: {\nh: 1\niii: 2\n}", "j: [1,\n2]", "// note", "", "k: 1 // why",
		"l: \"\"\"\n  x \n\n\n  \\(a)\n  \"\"\"", "if a > 1 {\nm: 1\n}", "\"n-o\": x[0:1]", "p?: int @go(P)", "q: 1, r: 2", "let S = 1",
	}
	random := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		var text bytes.Buffer
		for range 6 {
			text.WriteString(lines[random.IntN(len(lines))] + "\n")
		}
		formatsWithoutFault(t, text.Bytes())
	}
}

func FuzzFirstFault(f *testing.F) {
	f.Add([]byte("a: {b: \"\\(c)\"}\nd: 1\n"))
	f.Fuzz(func(_ *testing.T, text []byte) { FirstFault(text) })
}
