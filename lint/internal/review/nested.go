package review

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint/internal/invent"
)

// maxNesting bounds the chain of nested XRs, which may be a circle.
const maxNesting = 4

// nesting is how a composed XR whose spec changes is rendered.
type nesting struct {
	// inner is the API that the XR has, until its spec names another Composition.
	inner *simulate.Module
	// observed is the state in which the inner API renders most, so that nothing waits.
	observed map[string]renderer.Object
}

// followXR renders a composed XR with its old spec and with its new one, and records what that
// does to the objects that it composes. A change to the inner API itself has its own review.
func (u *Update) followXR(depth int) {
	if !u.Existed() || u.Replaces() || depth == maxNesting || u.New.Kind.Status == apiserver.BuiltIn || len(u.specChanges()) == 0 {
		return
	}
	for _, inner := range u.After.Module.Implementing(u.Old.Manifest()) {
		before, after, how := u.renderWith(inner)
		if before == nil || after == nil {
			continue
		}
		for _, nested := range updatesAt(depth+1, before, after) {
			nested.nesting = how
			u.Nested = append(u.Nested, nested)
		}
	}
	locateDrops(u.Nested)
}

func (u *Update) renderWith(inner *simulate.Module) (before, after *simulate.Render, how nesting) {
	how.inner = inner
	maxResources := 0
	for _, r := range fixtureRenders(inner) {
		if len(r.Input.Observed) > 0 && len(r.Result.Resources) > maxResources {
			maxResources = len(r.Result.Resources)
			how.observed = r.Input.Observed
		}
	}
	before = u.renderInner(how, u.Old.Body["spec"])
	if before != nil && mayWait(before) {
		mature, _ := invent.New(inner, inner.Renderer.Reading().Hints()).Mature(before)
		how.observed = mature.Input.Observed
		before = u.renderInner(how, u.Old.Body["spec"])
	}
	return before, u.renderInner(how, u.New.Body["spec"]), how
}

func (u *Update) specChanges() []fieldpath.Difference {
	return fieldpath.Diff(u.Old.Body["spec"], u.New.Body["spec"])
}

// renderInner renders the XR with a spec. It keeps its old name, as Crossplane does.
func (u *Update) renderInner(how nesting, spec any) *simulate.Render {
	xr := u.Old.Manifest()
	xr.Field = fieldpath.Root(renderer.Object{"spec": spec})
	inner := how.inner
	// A selector is resolved once, so only a name moves an XR that exists.
	if manifests.SelectionOf(xr.Value).Name.Written {
		if selected := u.After.Module.Implementing(xr); !slices.Contains(selected, inner) {
			inner = selected[0]
		}
	}
	return inner.RenderXR(xr, how.observed)
}

// maxBlamed bounds the renders that Blame takes.
const maxBlamed = 16

// Blame returns the field of a composed XR that causes one of Nested: the first that, put back,
// undoes it. path is the inner object's field that matters, or "" for the object as a whole.
func (u *Update) Blame(inner *Update, path string) fieldpath.Path {
	changes := u.specChanges()
	spec := fieldpath.New("spec")
	if len(changes) == 1 || inner.Old == nil {
		return spec.Join(changes[0].Path)
	}
	for _, change := range changes[:min(len(changes), maxBlamed)] {
		reverted, _ := runtime.DeepCopyJSONValue(u.New.Body["spec"]).(renderer.Object)
		old, _ := u.Old.Body["spec"].(renderer.Object)
		carry(reverted, old, spec.Join(change.Path))
		r := u.renderInner(inner.nesting, reverted)
		if r == nil || r.Object(inner.Old.Key) == nil {
			continue
		}
		remains := slices.ContainsFunc(fieldpath.Diff(inner.Old.Body, r.Object(inner.Old.Key).Body), func(d fieldpath.Difference) bool {
			return strings.HasPrefix(path, d.Path.String()) || strings.HasPrefix(d.Path.String(), path)
		})
		if path == "" || !remains {
			return spec.Join(change.Path)
		}
	}
	return spec.Join(changes[0].Path)
}
