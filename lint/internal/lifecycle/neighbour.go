package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

// clash is something that two XRs both lay claim to.
type clash struct {
	rule   string
	object *simulate.Object
	path   fieldpath.Path
	// text is the name, or the labels, that both have.
	text    string
	message string
}

// addNeighbours renders a second XR beside the first: one of another name, and its namesake in another namespace.
func (p *player) addNeighbours(first *simulate.Render) {
	renamed := first.Input
	renamed.Name = otherName(cmp.Or(renamed.Name, inputs.DefaultName))
	where := "a second XR"
	if first.Input.Namespace != "" {
		where += " in the same namespace"
	}
	p.addNeighbour(first, renamed, where)

	if p.isSingleton {
		return
	}
	outside := func(o *simulate.Object) bool { return o.Wrapped != nil || o.Namespace() != first.Input.Namespace }
	if first.Input.Namespace != "" && slices.ContainsFunc(first.Objects(), outside) || p.isClaim(first.Input) {
		moved := first.Input
		moved.Namespace = otherName(cmp.Or(moved.Namespace, inputs.DefaultNamespace))
		p.addNeighbour(first, moved, "an XR of the same name in another namespace")
	}
}

func (p *player) isClaim(in renderer.Input) bool { return p.XRD.ClaimKind() != "" && !in.Unclaimed }

// otherName differs at both ends, so that it still does when it is cut short or split.
func otherName(name string) string {
	other := []byte(name)
	for i, c := range other {
		if c >= 'a' && c <= 'z' {
			other[i] = 'a' + (c-'a'+1)%26
		}
	}
	if string(other) == name {
		return "n" + name
	}
	return string(other)
}

func (p *player) addNeighbour(first *simulate.Render, in renderer.Input, who string) {
	// An XRD may admit only one name.
	editor := p.Gate().Editor(in)
	if editor == nil {
		return
	}
	in.Metadata, in.Second = nil, true
	if first.Input.Metadata != nil {
		in.Metadata = renderer.Object{"labels": first.Input.Metadata["labels"], "annotations": first.Input.Metadata["annotations"]}
		maps.DeleteFunc(in.Metadata, func(_ string, value any) bool { return value == nil })
	}
	second := p.reconcile(first, in)
	clashes := p.withoutChosen(clashesOf(first, second), first, in)
	if p.tellSingleton(first, second, clashes, who) {
		return
	}
	for _, c := range clashes {
		f := finding.About(c.object, c.path, "%s %s", who, c.message)
		f.Cause = ""
		p.tell(c.rule, f, Step{first, c.object.Key}, Step{second, c.object.Key})
	}
}

// withoutChosen leaves out the clashes that the users of two XRs avoid by giving other values.
func (p *player) withoutChosen(clashes []clash, first *simulate.Render, in renderer.Input) []clash {
	var given []string
	fieldpath.Walk(in.Spec, func(at fieldpath.Path, value any) bool {
		if text, _ := value.(string); text != "" {
			given = append(given, text)
		}
		if number, _ := value.(int64); number >= lowestNodePort {
			given = append(given, fmt.Sprint(number))
		}
		return true
	})
	var edits []edit
	for _, e := range p.editsOf(in.Spec, true) {
		if e.kind == change || e.kind == changeInItem || e.kind == choose {
			edits = append(edits, e)
		}
		// The keys of a map are the user's choice too.
		if entries, isMap := valueAt(e.path[:len(e.path)-1], in.Spec).(renderer.Object); isMap && e.kind == remove && e.field.IsMap() {
			given = slices.AppendSeq(given, maps.Keys(entries))
		}
	}
	clashes = slices.DeleteFunc(clashes, func(c clash) bool {
		words := strings.FieldsFunc(c.text, isSeparator)
		return slices.ContainsFunc(given, func(text string) bool { return hasRun(words, strings.FieldsFunc(text, isSeparator)) })
	})
	if len(clashes) == 0 || len(edits) == 0 {
		return clashes
	}
	// A value may also reach a name in another form, such as a hash.
	in.Spec = edited(in.Spec, edits)
	varied := p.reconcile(first, in)
	if varied.Err != nil {
		return clashes
	}
	still := clashesOf(first, varied)
	return slices.DeleteFunc(clashes, func(c clash) bool {
		isSame := func(other clash) bool { return other.object == c.object && slices.Equal(other.path, c.path) }
		return varied.Object(c.object.Key) != nil && !slices.ContainsFunc(still, isSame)
	})
}

func valueAt(path fieldpath.Path, spec renderer.Object) any {
	value, _ := path.Get(renderer.Object{"spec": spec})
	return value
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// hasRun reports whether some words stand, in order and side by side, among others.
func hasRun(words, run []string) bool {
	for i := 0; len(run) > 0 && i+len(run) <= len(words); i++ {
		if slices.EqualFunc(words[i:i+len(run)], run, strings.EqualFold) {
			return true
		}
	}
	return false
}

// fewClashes is how many shared objects are still told one by one, as slips.
const fewClashes = 5

// tellSingleton reports, once and as a notice, an API that makes no use of the XR's name, or whose
// objects mostly make none. Like an operator's installation, it is written to exist once.
func (p *player) tellSingleton(first, second *simulate.Render, clashes []clash, who string) bool {
	shared := slices.DeleteFunc(slices.Clone(clashes), func(c clash) bool { return c.rule != RuleSharedObject })
	if len(shared) == 0 || first.Input.Name == second.Input.Name {
		return false
	}
	why := "nothing that is rendered depends on the XR's name"
	if !reflect.DeepEqual(first.Result.Resources, second.Result.Resources) {
		if len(shared) <= fewClashes || 2*len(shared) <= len(first.Objects()) {
			return false
		}
		why = fmt.Sprintf("%d of the %d objects are the same for every XR", len(shared), len(first.Objects()))
	}
	if !p.isSingleton {
		p.tell(RuleSharedObject, lint.Finding{
			Place: shared[0].object.Place(shared[0].path), Severity: lint.Notice,
			Message: fmt.Sprintf("%s, so %s would clash with the first, as in %s", why, who, shared[0].object),
			Remedy:  "if only one XR is meant to exist, there is nothing to do; otherwise put the XR's name into the objects' names and labels",
		})
	}
	p.isSingleton = true
	return true
}

func clashesOf(first, second *simulate.Render) []clash {
	if second.Err != nil {
		return nil
	}
	clashes := slices.Concat(sharedObjects(first, second), sharedExclusives(first, second), sharedPods(first, second), sharedResources(first, second))
	return slices.DeleteFunc(clashes, func(c clash) bool {
		return first.Result.IsUnknown(fieldpath.New("resources", c.object.Key, "object").Join(c.object.InResource(c.path)))
	})
}

func sharedObjects(first, second *simulate.Render) []clash {
	type identity struct {
		kind                     schema.GroupKind
		cluster, namespace, name string
	}
	// Crossplane makes up a name that is not written, and no two are alike.
	identityOf := func(o *simulate.Object) identity {
		return identity{o.GroupKind, clusterOf(o), o.Namespace(), fieldpath.Text(o.Body, "metadata", "name")}
	}
	taken := map[identity]bool{}
	external := map[identity]*simulate.Object{}
	for _, o := range simulate.WithWrapped(second.Objects()...) {
		taken[identityOf(o)] = true
		external[identity{kind: o.GroupKind, name: managed.ExternalName(o.Body)}] = o
	}
	var clashes []clash
	for _, o := range simulate.WithWrapped(first.Objects()...) {
		id := identityOf(o)
		externalName := managed.ExternalName(o.Body)
		isShared := id.name != "" && taken[id]
		twin := external[identity{kind: o.GroupKind, name: externalName}]
		switch {
		case isShared && o.Wrapper == nil:
			clashes = append(clashes, clash{RuleSharedObject, o, compose.NamePath, id.name + " " + surroundings(o),
				fmt.Sprintf("renders it under the same name, %q, and cannot compose it, since the first XR controls it", id.name)})
		case isShared && owns(o.Wrapper):
			clashes = append(clashes, clash{RuleSharedObject, o, compose.NamePath, id.name + " " + surroundings(o),
				fmt.Sprintf("renders it under the same name, %q, so each overwrites it, and deleting either XR deletes it", id.name)})
		case externalName != "" && twin != nil && owns(o) && first.Input.Name != second.Input.Name && samePlace(o, twin):
			clashes = append(clashes, clash{RuleSharedObject, o, managed.ExternalNamePath, externalName,
				fmt.Sprintf("gives it the same external name, %q, so both manage one external resource, and deleting either XR deletes it", externalName)})
		}
	}
	return clashes
}

// clusterOf names the ProviderConfig that a wrapped manifest is applied with. It is "" for any other object.
func clusterOf(o *simulate.Object) string {
	if o.Wrapper == nil {
		return ""
	}
	ref := fieldpath.Root(o.Wrapper.Body).Get("spec", "providerConfigRef")
	if ref.Text("kind") == "ProviderConfig" {
		return o.Wrapper.Namespace() + "/" + ref.Text("name")
	}
	return cmp.Or(ref.Text("name"), "default")
}

// surroundings returns the names of an object's namespace and ProviderConfig, where the API sets them.
func surroundings(o *simulate.Object) string {
	names := ""
	if o.Wrapper != nil {
		names = fieldpath.Text(o.Wrapper.Body, "spec", "providerConfigRef", "name")
	}
	if o.Namespace() != o.Render.Input.Namespace {
		names += " " + o.Namespace()
	}
	return names
}

// owns reports whether a managed resource deletes what it stands for. One that does not may well be shared on purpose.
func owns(o *simulate.Object) bool { return !managed.Orphans(o.Body) }

// samePlace reports whether two managed resources of one external name stand for one external resource.
func samePlace(a, b *simulate.Object) bool {
	kind, _ := a.Render.Module.Managed(a)
	return kind.SamePlace(a.Body, b.Body)
}

// sharedPods finds the selectors that are meant for an XR's own pods, and take the other's too.
func sharedPods(first, second *simulate.Render) []clash {
	own, other := workload.NewGraph(first), workload.NewGraph(second)
	var clashes []clash
	for _, o := range own.Objects {
		selector, field := o.PodSelector()
		if selector == nil || selector.Empty() || o.GroupKind == workload.NetworkPolicy || len(own.Select(o.Namespace, selector)) == 0 {
			continue
		}
		// Where both XRs render the very same workload, that is the fault.
		isOthers := func(pods workload.Pods) bool {
			_, isOwn := own.Find(pods.Owner.GroupKind, pods.Owner.Namespace, pods.Owner.Name)
			return !isOwn && clusterOf(pods.Owner.Source.Unwrapped()) == clusterOf(o.Source.Unwrapped())
		}
		if !slices.ContainsFunc(other.Select(o.Namespace, selector), isOthers) {
			continue
		}
		effect := "so each Service sends requests to the pods of both"
		if o.GroupKind == workload.Budget {
			effect = "so two budgets cover each pod, and none can be evicted"
		}
		values := []string{surroundings(o.Source.Unwrapped())}
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			values = append(values, requirement.ValuesUnsorted()...)
		}
		clashes = append(clashes, clash{RuleSharedLabels, o.Source, field.Path, strings.Join(values, " "),
			fmt.Sprintf("has pods that %s matches too, %s", selector, effect)})
	}
	return clashes
}

// sharedResources finds the selectors of managed resources that may resolve to the other XR's resource.
func sharedResources(first, second *simulate.Render) []clash {
	var clashes []clash
	for _, o := range first.Objects() {
		parameters := fieldpath.Root(o.Body).Get("spec", "forProvider")
		if o.Wrapped != nil || parameters.Get("chart").Written {
			continue
		}
		fieldpath.Walk(parameters.Value, func(at fieldpath.Path, value any) bool {
			if len(at) == 0 || !strings.HasSuffix(at[len(at)-1].Key, "Selector") {
				return true
			}
			field := fieldpath.Root(value)
			selector := workload.Selector(field)
			matches := func(target *simulate.Object) bool {
				written := labels.Set{}
				metadata := fieldpath.Root(target.Sent).Get("metadata", "labels")
				for _, key := range metadata.Keys() {
					written[key] = metadata.Text(key)
				}
				isManaged := fieldpath.Root(target.Body).Get("spec", "forProvider").Written
				return isManaged && target.Key != o.Key && target.Namespace() == o.Namespace() && selector.Matches(written)
			}
			if selector.Empty() || field.Get("matchControllerRef").Value == true || !slices.ContainsFunc(first.Objects(), matches) {
				return false
			}
			if i := slices.IndexFunc(second.Objects(), matches); i >= 0 {
				var values []string
				for _, key := range field.Get("matchLabels").Keys() {
					values = append(values, field.Text("matchLabels", key))
				}
				clashes = append(clashes, clash{RuleSharedLabels, o, parameters.Path.Join(at), strings.Join(values, " "),
					fmt.Sprintf("has a %s that %s matches too, so the provider may pick the other XR's", second.Objects()[i].GroupKind.Kind, at)})
			}
			return false
		})
	}
	return clashes
}
