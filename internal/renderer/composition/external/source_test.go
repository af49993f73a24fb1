package external

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

func FuzzInlineSource(f *testing.F) {
	f.Add("source: |\n  resources['db'] = {}\n  assert size > 1, \"the size is too small: {}\"\n", "db")
	f.Add(`{script: "raise Error('the size is too small')\n# db"}`, "\x1b[31mpanic: the size is too small\n")
	f.Fuzz(func(t *testing.T, input, answer string) {
		doc, err := yamlfile.Text{File: "input.yaml", Data: []byte(input)}.Object()
		if err != nil || doc == nil {
			return
		}
		text := scan(doc)
		ofMessage, _ := text.placeOfMessage(answer)
		// Protobuf lets only UTF-8 through.
		ofName := text.placeOfName(strings.ToValidUTF8(answer, ""))
		for _, at := range []source.Place{ofMessage, ofName} {
			if at.Line > len(input)+1 {
				t.Errorf("%s is beyond the input", at)
			}
		}
		if words := lastWords(answer); strings.Contains(words, "\n") {
			t.Errorf("%q is not one line", words)
		}
	})
}
