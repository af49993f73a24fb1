package simulate

import (
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
)

// badArgument returns the place of a helper's argument, if the field comes from one and the line
// to change is the call. helper is the line that sets the field.
func (o *Object) badArgument(path fieldpath.Path, helper source.Place) source.Place {
	calls, ok := o.Render.Result.Locator.(renderer.CallLocator)
	if !ok {
		return source.Place{}
	}
	call, ok := calls.Call(o.resultPath(path))
	if !ok {
		return source.Place{}
	}
	refusal, refused := o.refusalAt(path)
	switch {
	case refused && refusal.Class == apply.WrongType && call.Typed:
		return source.Place{} // the helper asked for that type
	case call.Copied:
		return call.Argument
	case refused && call.Constant && o.worksForAnother(path, helper):
		return call.Argument
	}
	return source.Place{}
}

// worksForAnother reports whether the same line gives another object a value that is accepted.
func (o *Object) worksForAnother(path fieldpath.Path, helper source.Place) bool {
	for _, other := range o.Render.Objects() {
		if o.Wrapper != nil {
			other = other.Wrapped
		}
		if other == nil || other.GroupKind != o.GroupKind {
			continue
		}
		_, refused := other.refusalAt(path)
		if !refused && other.Render.Result.Place(other.resultPath(path)) == helper {
			return true
		}
	}
	return false
}

func (o *Object) refusalAt(path fieldpath.Path) (apiserver.Problem, bool) {
	for _, refusal := range o.Verdict.Refusals {
		if slices.Equal(refusal.Path, path) {
			return refusal, true
		}
	}
	return apiserver.Problem{}, false
}

func (o *Object) resultPath(path fieldpath.Path) fieldpath.Path {
	return fieldpath.New("resources", o.Key, "object").Join(o.InResource(path))
}
