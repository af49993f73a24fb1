package bundle

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

// kclFunction runs the placeholder steps, unless another step brings the same function.
var kclFunction = xpkg.Step{Package: "xpkg.crossplane.io/crossplane-contrib/function-kcl", Version: ">=v0.10.0"}

// dispatch gives each step its function and input, and reports whether every step has them.
func (c *Conversion) dispatch(noStdlib bool) bool {
	complete := len(c.Pipeline) > 0
	c.Steps = make([]xpkg.Step, len(c.Pipeline))
	for i, step := range c.Pipeline {
		var from string
		switch settings := step.settings.(type) {
		case nil:
			complete = false
			continue
		case *custom:
			input := c.treeAt(step.at.Key("input")) // as written, with its whole numbers exact
			from, c.Steps[i] = "bundle", functionStep(step, settings.Function, input)
		default:
			if c.Stdlib == nil || c.Stdlib.Step(step.Kind) == nil {
				from = "placeholder"
				c.Placeholders = append(c.Placeholders, step.Name)
				break
			}
			input, ok := c.input(step, c.Stdlib.Step(step.Kind))
			from, c.Steps[i], complete = "stdlib", functionStep(step, c.Stdlib.Step(step.Kind).Function, input), complete && ok
		}
		c.log.Debug("dispatched step", "index", i, "kind", step.Kind, "step", step.Name, "from", from)
	}
	c.addPlaceholders(noStdlib)
	return complete
}

// functionStep takes a tag or a digest in the function's name for its version, if it has no other.
func functionStep(step Step, function stdlib.Function, input renderer.Object) xpkg.Step {
	repository, digest, _ := strings.Cut(function.Name, "@")
	_, tag, tagged := strings.Cut(path.Base(repository), ":")
	if tagged {
		repository = strings.TrimSuffix(repository, ":"+tag)
	}
	return xpkg.Step{Name: step.Name, Package: repository, Version: cmp.Or(function.VersionConstraint, digest, tag), Input: input}
}

// input returns the stdlib's input for a step, with the bundle's values in it.
func (c *Conversion) input(step Step, implementation *stdlib.Step) (renderer.Object, bool) {
	if c.Renderer == nil && c.value(rendererPath) != nil {
		return nil, false // it has an error of its own
	}
	doc, err := c.Stdlib.Input(implementation, c.rendererType)
	switch types := sortedKeys(implementation.InputTemplates); {
	case err != nil:
		c.blameStdlib(BadStdlib, source.AsError(err, c.StdlibPlace()))
	case doc != nil:
		c.inputs[step.Name] = doc
		return c.substitute(step, doc)
	case len(types) == 0:
		return nil, true
	case c.Renderer == nil:
		c.problems.add(Invalid, c.Place(step.at.Key("kind")), "the %s step needs a renderer, and the bundle has none", step.Kind).
			Remedy = "add a renderer whose type is one of " + list(types)
	default:
		c.problems.add(Invalid, c.Place(rendererPath.Key("type")), "the stdlib's %s step has no template for a renderer of type %s", step.Kind, c.rendererType).
			Remedy = "use another stdlib, or one of its types: " + list(types)
	}
	return nil, false
}

func (c *Conversion) addPlaceholders(noStdlib bool) {
	function := kclFunction
	for _, other := range slices.Backward(c.Steps) {
		_, badName := xpkg.FunctionName(other.Package)
		_, badVersion := xpkg.Dependencies([]xpkg.Step{other})
		if path.Base(other.Package) == path.Base(kclFunction.Package) && badName == nil && badVersion == nil {
			function = other
		}
	}
	for i, step := range c.Pipeline {
		if !c.isPlaceholder(step) {
			continue
		}
		c.Steps[i] = xpkg.Step{Name: step.Name, Package: function.Package, Version: function.Version, Input: c.placeholderInput(step)}
		if c.Stdlib != nil {
			c.problems.add(Placeholder, c.Place(step.at.Key("kind")), "the stdlib has no %s step, so this is a placeholder that does nothing useful", step.Kind).
				Remedy = "use a stdlib that has the step, or remove it"
		}
	}
	why := "the bundle names no stdlib"
	if noStdlib {
		why = "--no-stdlib is set"
	}
	if len(c.Placeholders) > 0 && (noStdlib || c.Stdlib == nil && !c.Partial) {
		c.problems.add(Placeholder, c.StdlibPlace(), "%s, so these steps are placeholders that do nothing useful: %s", why, list(c.Placeholders))
	}
}

func (c *Conversion) isPlaceholder(step Step) bool {
	return step.settings != nil && slices.Contains(c.Placeholders, step.Name)
}

// kclInput is the input of function-kcl.
type kclInput struct {
	metav1.TypeMeta
	Spec struct {
		Source string `json:"source"`
	} `json:"spec"`
}

// placeholderSource composes one ConfigMap, so that a cluster shows that the step ran.
const placeholderSource = `oxr = option("params").oxr
items = [{"apiVersion": "v1", "data": {"placeholder": %s}, "kind": "ConfigMap", "metadata": {"annotations": {"krm.kcl.dev/ready": "True"}, "name": %s}}]
`

func (c *Conversion) placeholderInput(step Step) (input kclInput) {
	input.APIVersion, input.Kind = "krm.kcl.dev/v1alpha1", "KCLInput"
	input.Spec.Source = fmt.Sprintf(placeholderSource, kcl(step.Name), kcl(Text{c.field(".metadata.name"), "-" + step.Name}))
	return input
}
