package patches

import (
	"errors"
	"fmt"
	"slices"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// Lets has what each name that the translation reads stands for, inside `out`.
var Lets = map[string]string{
	"Spec": "input.spec", "Metadata": "input.metadata", "Environment": "input.environment", "Observed": "input.observedResources",
	"Composite": "input.composite",
}

var errNeverSet = errors.New("the XRD has no such field, so the patch never applied")

// parsePath reads a path in Crossplane's syntax.
func parsePath(written string) (fieldpath.Path, error) {
	segments, err := xpfieldpath.Parse(written)
	if err != nil || len(segments) == 0 {
		return nil, fmt.Errorf("%q is not a field path", written)
	}
	path := make(fieldpath.Path, len(segments))
	for i, segment := range segments {
		path[i] = fieldpath.Step{Key: segment.Field, Index: int(segment.Index), IsIndex: segment.Type == xpfieldpath.SegmentIndex}
	}
	return path, nil
}

// source returns what a patch of a resource writes.
func (t *translator) source(p patch.Copy, resource string) (value, error) {
	var values []value
	for _, written := range p.Sources {
		path, err := parsePath(written)
		if err != nil {
			return value{}, err
		}
		v, err := t.read(p.From, resource, path)
		if err != nil {
			return value{}, fmt.Errorf("it reads %s, and %w", path, err)
		}
		values = append(values, v)
	}
	v := values[0]
	var err error
	if p.Combine != nil {
		v, err = formatted(*p.Combine, values...)
	}
	for _, transform := range p.Transforms {
		if err == nil {
			v, err = transformed(v, transform)
		}
	}
	return v, err
}

func (t *translator) read(from patch.Party, resource string, path fieldpath.Path) (value, error) {
	switch {
	case from == patch.Composed:
		return observed(resource, path), nil
	case from == patch.Environment:
		return relayed(t.environment, path, value{expr: "Environment"}.at(path))
	case path[0].Key == "status":
		return t.readStatus(path)
	case path[0].Key == "spec" && len(path) > 1 && !renderer.Reserved(path[1].Key):
		return t.readSpec(path[1:])
	case path.String() == "metadata.namespace" && t.xrd.API.Scope == contract.ScopeCluster:
		return value{}, errNeverSet
	case path.String() == "metadata.name" || path.String() == "metadata.namespace":
		return value{expr: cuetext.Selector("Metadata", path[1:]), typ: text}, nil
	case path.HasPrefix(fieldpath.New("spec", "claimRef")) || path[0].Key == "metadata" && compose.IsClaimLabel(path[len(path)-1].Key):
		return value{}, errors.New("a module's XR has no claim")
	case path.String() == "metadata.uid":
		return value{expr: "Composite.uid", typ: text}, nil
	case path.HasPrefix(fieldpath.New("metadata", "labels")) || path.HasPrefix(fieldpath.New("metadata", "annotations")):
		return readEntries(path[1:]), nil
	case path.String() == "apiVersion":
		return constant(t.xrd.API.APIVersion()), nil
	case path.String() == "kind":
		return constant(t.xrd.API.Kind), nil
	}
	return value{}, errors.New("a module is not given that")
}

// readEntries reads the XR's labels or annotations, or one of them.
func readEntries(path fieldpath.Path) value {
	if len(path) > 1 {
		entry := value{expr: "Composite"}.at(path)
		return entry.becomes(text, entry.expr)
	}
	entries := value{expr: cuetext.Selector("Composite", path), typ: object, flat: true}
	// Every XR has a label of Crossplane's.
	if path[0].Key == "annotations" {
		entries.when = "len(" + entries.expr + ") > 0"
	}
	return entries
}

func observed(resource string, path fieldpath.Path) value {
	return value{expr: "Observed"}.at(fieldpath.New(resource).Join(path))
}

// readSpec needs no condition for a field that the schema requires or defaults.
func (t *translator) readSpec(path fieldpath.Path) (value, error) {
	v := value{expr: "Spec"}.at(path)
	schema := t.xrd.Spec
	certain := true
	for _, step := range path {
		field, declared := schema.Properties[step.Key]
		switch {
		case declared && !step.IsIndex:
			certain = certain && !schema.Nullable && (field.Default != nil || slices.Contains(schema.Required, step.Key))
			schema = &field
		case xrd.ElementOf(schema) != nil && step.IsIndex == (schema.Type == array):
			certain = false
			schema = xrd.ElementOf(schema)
		case schema.XPreserveUnknownFields != nil:
			return v, nil
		default:
			return value{}, errNeverSet
		}
	}
	if certain {
		v.when = always
	}
	v.typ = schema.Type
	if values := xrd.ElementOf(schema); values != nil && schema.Type == object {
		v.flat = values.Type != object && values.Type != array && values.Type != unknown
	}
	return v, nil
}

// write is what a patch has put into the status or the environment.
type write struct {
	path fieldpath.Path
	value
	// err is set where the patch is not translated.
	err error
}

// readStatus reads the sources of the patches that write a field, since a module is not given the XR's status.
// The value then arrives a reconcile earlier.
func (t *translator) readStatus(path fieldpath.Path) (value, error) {
	var writes []write
	for _, w := range t.toComposite {
		target, err := parsePath(w.Target)
		if err == nil && (path.HasPrefix(target) || target.HasPrefix(path)) {
			v, err := t.source(w.Copy, w.resource)
			writes = append(writes, write{path: target, value: v, err: err})
		}
	}
	if len(writes) == 0 {
		return value{}, errors.New("no patch writes that")
	}
	return relayed(writes, path)
}

// relayed returns what the last of some writes has left at a path, or else a fallback.
func relayed(writes []write, path fieldpath.Path, fallback ...value) (value, error) {
	var values []value
	for _, w := range slices.Backward(writes) {
		switch {
		case !path.HasPrefix(w.path) && !w.path.HasPrefix(path):
		case w.err != nil:
			return value{}, errors.New("the patch that writes that is not translated")
		case len(w.path) > len(path):
			return value{}, errors.New("other patches write that in parts")
		default:
			values = append(values, w.at(path[len(w.path):]))
		}
	}
	return first(append(values, fallback...)...), nil
}
