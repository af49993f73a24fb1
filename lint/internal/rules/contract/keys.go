package contract

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var contractKeys = &check.Rule{
	ID: "contract/unknown-key", Severity: lint.Error,
	Summary:     "out, its input, a resource entry or a selector has an unknown key",
	Doc:         "The function reads only the contract's keys, so a misspelt one is computed and then dropped. Helpers belong in hidden fields or in `let`.",
	Remedy:      "use one of the contract's keys or, if this is a helper, start its name with _",
	FollowsFrom: []string{"render/failed"},
	Hooks:       check.Hooks{Module: cuerule.Module(checkDeclaredKeys), Render: cuerule.Each(checkRenderedKeys)},
}

var (
	// coreKeys are of no use outside out. The other keys are common words, and may name anything there.
	coreKeys      = []string{"input", "resources", "status", "requirements"}
	outKeys       = append([]string{"conditions", "events", "context"}, coreKeys...)
	inputKeys     = append([]string{"spec", "metadata", "environment", "requiredResources"}, engine.OptionalInputs()...)
	metadataKeys  = []string{"name", "namespace"}
	compositeKeys = []string{"labels", "annotations", "uid"}
	entryKeys     = []string{"object", "ready"}
	selectorKeys  = []string{"apiVersion", "kind", "matchName", "matchLabels", "namespace"}
)

func checkDeclaredKeys(p *cuerule.Pass) error {
	root := p.CUE.Value()
	out := fieldpath.New("out")
	const remedy = "put the transform under out: {input: {spec: #Spec, ...}, resources: {...}}"
	if !locate.Lookup(root, out).Exists() {
		p.Report(lint.Finding{Place: misplacedTransform(p), Message: "the module has no out field", Remedy: remedy})
		return nil
	}
	unknownKeys(p, root, out, outKeys)
	if !locate.Lookup(root, out.Key("input")).Exists() && !misspells(root, out, "input") {
		p.Report(lint.Finding{Place: p.CUE.Place(out), Message: "the module has no out.input field", Remedy: remedy})
	}
	unknownKeys(p, root, out.Key("input"), inputKeys, cue.Optional(true))
	// Metadata may describe more than the engine fills, so only a near miss counts.
	metadata := out.Key("input", "metadata")
	for key, value := range keysOf(root, metadata, cue.Optional(true)) {
		if !slices.Contains(metadataKeys, key) && suggest.Closest(key, metadataKeys) != "" {
			unknownKey(p, metadata, key, value, metadataKeys)
		}
	}
	for key, value := range keysOf(root, nil) {
		if slices.Contains(coreKeys, key) && !p.Refs().Read(refs.Path{key}) {
			p.Report(lint.Finding{
				Place: labelOf(p, value), Path: key, Remedy: "move it into out",
				Message: key + " is outside out, and nothing reads it, so it has no effect",
			})
		}
	}
	return nil
}

// misplacedTransform finds the transform of a module that has no out.
func misplacedTransform(p *cuerule.Pass) lint.Place {
	for key, value := range keysOf(p.CUE.Value(), nil) {
		if slices.Contains(coreKeys, key) || value.LookupPath(cue.ParsePath("resources")).Exists() {
			return labelOf(p, value)
		}
	}
	for _, name := range []string{"#out", "#Out"} {
		if value := p.CUE.Value().LookupPath(cue.ParsePath(name)); value.Exists() {
			return labelOf(p, value)
		}
	}
	return p.CUE.Place(nil)
}

func checkRenderedKeys(p *cuerule.Pass, r *simulate.Render) {
	root := cuerule.Evaluated(r).Value()
	unknownKeys(p, root, fieldpath.New("out"), outKeys)
	for _, o := range r.Objects() {
		unknownKeys(p, root, fieldpath.New("out", "resources", o.Key), entryKeys)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Result.Requirements)) {
		unknownKeys(p, root, fieldpath.New("out", "requirements", name), selectorKeys)
	}
}

func keysOf(root cue.Value, at fieldpath.Path, options ...cue.Option) iter.Seq2[string, cue.Value] {
	return func(yield func(string, cue.Value) bool) {
		fields, err := locate.Lookup(root, at).Fields(options...)
		for err == nil && fields.Next() && yield(fields.Selector().Unquoted(), fields.Value()) {
		}
	}
}

// misspells reports whether the struct at a path has a key that was meant to be name.
func misspells(root cue.Value, at fieldpath.Path, name string) bool {
	for key := range keysOf(root, at) {
		if suggest.Closest(key, []string{name}) != "" {
			return true
		}
	}
	return false
}

func labelOf(p *cuerule.Pass, field cue.Value) lint.Place {
	return (&locate.Locator{Own: p.CUE.Owns}).Find(field, nil).Label()
}

func unknownKeys(p *cuerule.Pass, root cue.Value, at fieldpath.Path, known []string, options ...cue.Option) {
	for key, value := range keysOf(root, at, options...) {
		if !slices.Contains(known, key) {
			unknownKey(p, at, key, value, known)
		}
	}
}

func unknownKey(p *cuerule.Pass, at fieldpath.Path, key string, value cue.Value, known []string) {
	// The engine has said so already where the render could not do without the right key.
	if place := labelOf(p, value).Or(p.CUE.Place(at)); !p.CausedOn(place) {
		p.Report(lint.Finding{
			Place: place, Path: at.Key(key).String(), Cause: key,
			Message: fmt.Sprintf("%s has no key %q in the contract, so it has no effect%s", at, key, suggest.DidYouMean(key, known)),
			Fix:     finding.ReplaceOnLine(place, key, suggest.Closest(key, known)),
		})
	}
}
