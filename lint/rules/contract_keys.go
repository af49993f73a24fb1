package rules

import (
	"fmt"
	"maps"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/locate"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/internal/suggest"
	"github.com/cuegate/cuegate/lint"
)

var contractKeys = &lint.Rule{
	ID: "contract/unknown-key", Severity: lint.Error,
	Summary: "out, its input, a resource entry or a selector has a key that the contract lacks",
	Doc:     "The engine reads only the contract's keys, so a misspelt one is computed and then dropped. Helpers belong in hidden fields or in `let`.",
	Remedy:  "correct the key or, if it is a helper, start its name with _",
	Hooks:   lint.Hooks{Module: checkDeclaredKeys, Render: checkRenderedKeys},
}

var (
	outKeys      = []string{"input", "resources", "status", "requirements"}
	inputKeys    = []string{"spec", "metadata", "environment", "observedResources", "requiredResources"}
	entryKeys    = []string{"object", "ready"}
	selectorKeys = []string{"apiVersion", "kind", "matchName", "matchLabels", "namespace"}
)

func checkDeclaredKeys(p *lint.Pass) error {
	root := p.CUE.Value()
	for _, name := range []string{"out", "out.input"} {
		if !root.LookupPath(cue.ParsePath(name)).Exists() {
			p.Report(lint.Finding{
				Place: p.CUE.Place(fieldpath.New("out")), Message: "the module has no " + name + " field",
				Remedy: "put the transform under out: {input: {spec: #Spec, ...}, resources: {...}}",
			})
			return nil
		}
	}
	unknownKeys(p, root, fieldpath.New("out"), outKeys)
	unknownKeys(p, root, fieldpath.New("out", "input"), inputKeys, cue.Optional(true))
	return nil
}

func checkRenderedKeys(p *lint.Pass, r *stage.Render) {
	root := r.Result.Value()
	unknownKeys(p, root, fieldpath.New("out"), outKeys)
	for _, o := range r.Objects() {
		unknownKeys(p, root, fieldpath.New("out", "resources", o.Key), entryKeys)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Result.Requirements)) {
		unknownKeys(p, root, fieldpath.New("out", "requirements", name), selectorKeys)
	}
}

func unknownKeys(p *lint.Pass, root cue.Value, at fieldpath.Path, known []string, options ...cue.Option) {
	fields, err := locate.Lookup(root, at).Fields(options...)
	for err == nil && fields.Next() {
		key := fields.Selector().Unquoted()
		if slices.Contains(known, key) {
			continue
		}
		place := locate.Locator{Own: p.CUE.Owns}.Find(fields.Value(), nil).Label().Or(p.CUE.Place(at))
		// The engine has said so already where the render could not do without the right key.
		if slices.ContainsFunc(p.Findings(), func(f lint.Finding) bool { return f.Rule == renderFailed.ID && sameLine(f.Place, place) }) {
			continue
		}
		p.Report(lint.Finding{
			Place: place, Path: at.Key(key).String(), Cause: key,
			Message: fmt.Sprintf("%s has no key %q in the contract, so it has no effect%s", at, key, suggest.DidYouMean(key, known)),
			Fix:     replaceOnLine(place, key, suggest.Closest(key, known)),
		})
	}
}

func sameLine(a, b lint.Place) bool { return a.File == b.File && a.Line == b.Line }
