package secretflow

import (
	"testing"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"
)

func FuzzRead(f *testing.F) {
	f.Add(`_token: "Zq81-kk27", out: resources: a: object: {kind: "Secret", stringData: {token: _token, url: "https://\(out.input.spec.user)@db"}}`)
	f.Add(`let p = out.input.spec.password, env: [{name: "PASSWORD", value: p}, for k, v in env if k > 0 {(v.name): *'a' | string}]`)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parser.ParseFile("api.cue", text)
		if err != nil {
			return
		}
		flow := Read(&build.Instance{Files: []*ast.File{file}}, func(string) bool { return true })
		flow.Input([]string{"spec", "password"})
		if _, known := flow.Hides("api.cue", 1); !known {
			t.Error("the flow does not know the file that it was read from")
		}
	})
}
