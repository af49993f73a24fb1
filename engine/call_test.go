package engine_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/engine"
)

func TestAFailureInAHelperIsPlacedOnTheLineToChange(t *testing.T) {
	// In each style the helper's use of P is on line 4, and the argument on line 8.
	const helperLine, callLine = 4, 8
	styles := map[string]struct{ helper, call, parameter string }{
		"definition":   {"#H: {\n#p: %s\nv: %s\n}", "#H & {\n#p: %s\n}", "#p"},
		"hidden field": {"_h: {\n_p: %s\nv: %s\n}", "_h & {\n_p: %s\n}", "_p"},
		"function":     {"#H: {\np: %s\nout: v: %s\n}", "(#H & {\np: %s\n}).out", "p"},
	}
	for _, c := range []struct {
		parameter, argument, use string
		line                     int
	}{
		{"int & <=10", "11", "P", callLine},
		{"int", `"a"`, "P", callLine},
		{"{a: int}", `{a: "x"}`, "P.a", callLine},
		{"string", `"xl"`, "_sizes[P]", callLine},
		{"int", "0", "div(10, P)", callLine},
		{"int", "11", "P & <=10", callLine},
		{"_", `"a"`, "P + 1", callLine},
		{"string & !=\"demo\"", "out.input.metadata.name", "P", callLine},
		{"string", "out.input.metadata.name", "_sizes[P]", helperLine},
		{"string", `"x"`, "P + _sizes.absent", helperLine},
		{"int", "1", `P + "a"`, helperLine},
	} {
		for name, style := range styles {
			text := fmt.Sprintf(style.helper, c.parameter, strings.ReplaceAll(c.use, "P", style.parameter)) +
				"\nout: input: metadata: name: string\nout: resources: {if out.input.metadata.name != \"\" {a: object: " +
				fmt.Sprintf(style.call, c.argument) + "}}\n_sizes: {s: 1}"
			_, err := load(t, text).Render(engine.Input{Name: "demo"})
			failure, ok := errors.AsType[*engine.Error](err)
			if !ok || failure.Problems[0].Place.Line != c.line {
				t.Errorf("%s, %s given %s and used as %s: want line %d, got %v", name, c.parameter, c.argument, c.use, c.line, err)
			}
		}
	}
}

func TestAHelpersOwnErrorIsPlacedOnAConstantArgument(t *testing.T) {
	m := load(t, `#H: {
	#p: int
	if #p > 10 {error("too big")}
}
out: input: metadata: name: string
out: resources: {if out.input.metadata.name != "" {
	a: object: #H & {#p: 1}
	b: object: #H & {#p: 11}
}}`)
	_, err := m.Render(engine.Input{Name: "demo"})
	failure, ok := errors.AsType[*engine.Error](err)
	if !ok || failure.Problems[0].Place.Line != 9 || failure.Problems[0].Related[0].Line != 4 {
		t.Errorf("want line 9, and line 4 beside it, got %+v", failure)
	}
}
