package composition

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/renderer"
)

func TestARemedyNamesEachKeywordOnce(t *testing.T) {
	remedy := renderer.Remedy{Kind: renderer.MaxLength, Field: "spec.id", Value: "253"}
	for _, more := range []renderer.Remedy{
		{Kind: renderer.Exclude, Value: `"default"`},
		{Kind: renderer.Pattern, Value: "^[a-z]*$", Also: []renderer.Remedy{{Kind: renderer.MaxLength, Value: "63"}}},
		{Kind: renderer.Exclude, Value: `""`},
		{Kind: renderer.MaxLength, Value: "100"},
		{Kind: renderer.Exclude, Value: `"system"`},
		{Kind: renderer.Exclude, Value: `"default"`},
	} {
		remedy = remedy.With(more)
	}
	const want = `set maxLength: 63 and pattern: '^[a-z]*$' and minLength: 1 and not: {enum: ["default", "system"]} on spec.id`
	if got := narrowing(remedy); !strings.HasPrefix(got, want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
