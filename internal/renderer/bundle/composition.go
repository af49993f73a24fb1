package bundle

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
)

// Composition returns the renderer of the bundle's Composition, whose places are the lines of the
// bundle and of its stdlib. The conversion must have a Package.
func (c *Conversion) Composition(around composition.Surroundings) *composition.Composition {
	around.Generator = generator{c}
	around.Functions = map[string]composition.Function{}
	steps := make([]any, len(c.Steps))
	for i, built := range c.Steps {
		entry := tree{"step": built.Name, "functionRef": tree{"name": "placeholder"}}
		steps[i] = entry
		// A placeholder says nothing of what the step will do.
		if c.isPlaceholder(c.Pipeline[i]) {
			continue
		}
		name := c.Package.Composition.Spec.Pipeline[i].FunctionRef.Name
		entry["functionRef"] = tree{"name": name}
		if input, _ := built.Input.(tree); input != nil {
			entry["input"] = input
		}
		around.Functions[name] = composition.Function{Function: external.Function{Package: built.Package, Range: cmp.Or(built.Version, xpkg.AnyVersion)}}
	}
	object := tree{"metadata": tree{"name": c.Package.Composition.Name}, "spec": tree{"mode": "Pipeline", "pipeline": steps}}
	return composition.New(yamlfile.Generated(object, c.written), around)
}

var stepsPath = fieldpath.New("spec", "pipeline")

// written leads from a path of the Composition to what the author wrote.
func (c *Conversion) written(path fieldpath.Path) (*yamlfile.Document, fieldpath.Path) {
	if !path.HasPrefix(stepsPath) {
		return c.doc, claimPath
	}
	if len(path) == len(stepsPath) {
		return c.doc, pipelinePath
	}
	step := c.Pipeline[path[len(stepsPath)].Index]
	within := path[len(stepsPath)+1:]
	isInput := within.HasPrefix(fieldpath.New("input"))
	switch {
	case isInput && !step.builtIn():
		return c.doc, step.at.Join(within)
	case !step.builtIn():
		return c.doc, step.at.Key("function", "name")
	case isInput && c.inputs[step.Name] != nil && !c.Stdlib.Remote:
		return c.inputs[step.Name], within[1:]
	}
	return c.doc, step.at.Key("kind")
}

// generator tells the Composition's renderer what only the bundle knows.
type generator struct{ *Conversion }

// markers has simpleSchema's form of each remedy that narrows a field.
var markers = map[renderer.RemedyKind]string{
	renderer.MaxLength: "maxLength=%s", renderer.MinItems: "minItems=%s", renderer.MaxItems: "maxItems=%s", renderer.Pattern: "pattern=%q",
}

var switches = map[renderer.RemedyKind]string{
	renderer.UniqueItems: "uniqueItems=true", renderer.Immutable: "immutable=true", renderer.Require: "required=true",
}

var boundMarkers = map[string]string{"<=": "maximum=%s", ">=": "minimum=%s"}

func (g generator) Word(r renderer.Remedy) string {
	switch r.Kind {
	case renderer.MaxNameLength, renderer.DeriveName:
		return "a bundle cannot restrict its XRs' names: keep the name out of this field, or tell its users"
	case renderer.AsText, renderer.AsWholeNumber, renderer.AsList:
		return "write a value of the field's type, or map a parameter of that type"
	}
	name, isOwn := strings.CutPrefix(r.Field, "spec.parameters.service.")
	if !isOwn {
		return ""
	}
	var all []string
	for _, constraint := range r.Constraints() {
		format := cmp.Or(markers[constraint.Kind], boundMarkers[constraint.Operator])
		switch {
		case r.OfKeys:
		case format != "":
			all = append(all, fmt.Sprintf(format, constraint.Value))
		case switches[constraint.Kind] != "":
			all = append(all, switches[constraint.Kind])
		}
	}
	if len(all) == 0 {
		return fmt.Sprintf("change the type or the markers of %s in claim.simpleSchema, so that it allows only what works", name)
	}
	return fmt.Sprintf("add %s to %s in claim.simpleSchema", strings.Join(all, " "), name)
}
