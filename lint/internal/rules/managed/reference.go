package managed

import (
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var managedReference = &check.Rule{
	ID: "managed/reference", Severity: lint.Warning,
	Summary: "A reference or a Usage has the wrong name for one of the XR's objects",
	Doc: "A reference goes by metadata.name. One that misspells a sibling's name, or gives its resource key, never resolves. " +
		"Any other name may be that of an object outside the XR, and is not reported.",
	Remedy: "write the object's metadata.name, or use a selector with matchControllerRef: true",
	Hooks:  check.Hooks{Object: checkReferences},
}

func checkReferences(p *check.Pass, o *simulate.Object) {
	for _, ref := range referencesOf(o) {
		name := ref.Get("name")
		if ref.IsSelector || name.Text() == "" {
			continue
		}
		namesOne := func(r *simulate.Render) bool {
			return slices.ContainsFunc(candidates(r, o, ref), func(other *simulate.Object) bool { return hasName(other, name.Text()) })
		}
		if namesOne(o.Render) {
			continue
		}
		meant := nearlyNamed(name.Text(), candidates(o.Render, o, ref))
		if meant == nil || slices.Contains(suppliedText(o.Render), name.Text()) || comesLater(o.Render, namesOne) {
			continue
		}
		f := finding.About(o, name.Path, "%s names %q, but %s, so it never resolves", fieldName(ref), name.Text(), nameOf(meant))
		f.Related = []lint.Related{{Place: meant.Place(compose.NamePath), Message: meant.String() + " is composed here"}}
		p.Report(f)
	}
}

func writtenName(o *simulate.Object) string { return fieldpath.Text(o.Body, "metadata", "name") }

func hasName(o *simulate.Object, name string) bool {
	return o.Name() == name || o.Unknown(compose.NamePath)
}

// nameOf says what an object is called.
func nameOf(o *simulate.Object) string {
	if writtenName(o) == "" {
		return fmt.Sprintf("%s has no metadata.name, and gets a generated one", o)
	}
	return fmt.Sprintf("%s is named %q", o, o.Name())
}

// nearlyNamed returns the object whose name is a slip away from a name, or whose resource key that is.
func nearlyNamed(name string, objects []*simulate.Object) *simulate.Object {
	for _, o := range objects {
		byKey := name == o.Key || name == o.Render.Composite().Name+"-"+o.Key
		if byKey || writtenName(o) != "" && suggest.Slip(name, []string{o.Name()}) != "" {
			return o
		}
	}
	return nil
}

var managedParent = &check.Rule{
	ID: "managed/parent", Severity: lint.Warning,
	Summary: "A managed resource has no reference to its parent resource",
	Doc: "The CRD cannot require a field that a reference may fill. If it is a part of the external resource's ID, such as a resource group or a server, " +
		"the provider can do nothing without it.",
	Remedy: "set the field, its Ref or its Selector",
	Hooks:  check.Hooks{Object: checkParents},
}

func checkParents(p *check.Pass, o *simulate.Object) {
	kind, isManaged := o.Render.Module.Managed(o)
	if !isManaged || len(o.Verdict.Refusals) > 0 || o.Unknown(managed.ForProviderPath) || !managed.PoliciesOf(o.Body).Allow(managed.Create) {
		return
	}
	for _, name := range kind.MissingParents(o.Body) {
		isSet := func(r *simulate.Render) bool {
			later := r.Object(o.Key)
			return later != nil && !slices.Contains(kind.MissingParents(later.Body), name)
		}
		if !readsFromOutside(p) && !comesLater(o.Render, isSet) {
			f := finding.About(o, managed.ForProviderPath, "none of %[1]s, %[1]sRef and %[1]sSelector is set, so the provider cannot create it", name)
			f.Place = o.LabelPlace(managed.ForProviderPath)
			p.Report(f)
		}
	}
}

// readsFromOutside reports whether a field may be set from what only a real cluster supplies.
func readsFromOutside(p *check.Pass) bool {
	reading := p.Renderer.Reading()
	return slices.ContainsFunc([]renderer.InputPart{renderer.Environment, renderer.Required, renderer.Connections}, func(part renderer.InputPart) bool {
		return len(reading.Reads(part)) > 0
	})
}
