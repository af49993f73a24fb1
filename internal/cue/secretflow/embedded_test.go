package secretflow

import (
	"testing"

	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/data/secrets"
)

func flowOf(t *testing.T, source string) *Flow {
	t.Helper()
	instance := build.NewContext().NewInstance("", nil)
	file, err := parser.ParseFile("app.cue", source, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	if err := instance.AddSyntax(file); err != nil {
		t.Fatal(err)
	}
	return Read(instance, func(string) bool { return true })
}

func TestReferencesInCommandsAndTextsAreFollowed(t *testing.T) {
	const declarations = "out: input: spec: {}\n_word: *\"planted\" | out.input.spec.word\n_port: 8080\n"
	for use, isSecret := range map[string]bool{
		`args: ["--password", _word]`:                   true,
		`args: ["--password", (_word & string)]`:        true,
		`args: ["--password=\(_word)"]`:                 true,
		`args: ["--password=" + _word]`:                 true,
		`c: {command: ["mysql"], args: ["-p\(_word)"]}`: true,
		`run: "docker login -p \(_word) example.com"`:   true,
		`url: "postgres://app:\(_word)@db"`:             true,
		`args: ["--name", _word]`:                       false,
		`args: ["mkdir", "-p", _word]`:                  false,
		`run: "mkdir -p \(_word)/v1/\(_port)"`:          false,
		`args: ["-u", _word, "-p", _port]`:              false,
		`url: "postgres://\(_word)@db"`:                 false,
	} {
		flow := flowOf(t, declarations+use)
		hidesLine, _ := flow.Hides("app.cue", 2)
		hidesInput := flow.Input([]string{"spec", "word"}) == secrets.ToSecret
		if hidesLine != isSecret || hidesInput != isSecret || flow.Known().Has("planted") != isSecret || flow.Known().Has("8080") {
			t.Errorf("%s: the line is hidden: %v, and the input: %v", use, hidesLine, hidesInput)
		}
	}
}

func TestLiteralsInListsAreKnown(t *testing.T) {
	flow := flowOf(t, "args: [\n\"mysql\",\n\"-pplanted\",\n]")
	if hides, _ := flow.Hides("app.cue", 3); !hides || !flow.Known().Has("planted") {
		t.Error("the password is shown")
	}
}
