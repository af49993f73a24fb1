package yamlfile

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

func TestInsideFindsAByteInEveryStyle(t *testing.T) {
	for style, text := range map[string]string{
		"literal":       "t: | # note\n  é one\n\n    two X\n",
		"folded":        "t: >-\n  one\n  two\n\n  three X\n",
		"plain":         "t: one\n  two X\n",
		"single quotes": "t: 'it''s\n  here X'\n",
		"double quotes": "t: \"a\\n\\\"b\\u00e9\\\n  \\ c\\\\ X\"\n",
		"alias":         "a: &text |\n  one\n  X\nt: *text\n",
		"JSON":          "{\"é\": 1,\n \"t\": \"one\\n\\u003c X\"}\n",
	} {
		doc, err := Text{File: "f.yaml", Offset: 10, Data: []byte(text)}.Object()
		if err != nil {
			t.Fatal(style, err)
		}
		got := doc.Inside(fieldpath.New("t"))(strings.Index(fieldpath.Text(doc.Value, "t"), "X"))
		before := text[:strings.Index(text, "X")]
		if got.Line != 11+strings.Count(before, "\n") || got.Column != len(before)-strings.LastIndex(before, "\n") {
			t.Errorf("%s: X is placed at %s", style, got)
		}
	}
}
