package managed

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
)

var managedSelector = &check.Rule{
	ID: "managed/selector", Severity: lint.Warning,
	Summary: "A selector with matchControllerRef matches none of the XR's objects, or several where one is wanted",
	Doc: "matchControllerRef limits a selector, of a managed resource or of a Usage, to the objects of the same XR. With no match the reference never resolves, " +
		"and the resource is never created. With several, whichever is listed first is chosen permanently. The kind comes from the field's description in the CRD.",
	Remedy: "give the object that is meant a label of its own, and select by that",
	Hooks:  check.Hooks{Object: checkSelectors},
}

func checkSelectors(p *check.Pass, o *simulate.Object) {
	for _, ref := range referencesOf(o) {
		if !ref.IsSelector || ref.Get("matchControllerRef").Value != true {
			continue
		}
		matches := selected(o.Render, o, ref)
		name := fieldName(ref)
		switch {
		case len(matches) > 1 && !ref.Many && !slices.ContainsFunc(matches, hasUnknownLabels):
			f := finding.About(o, ref.Path, "%s wants one %s, but matches both %q and %q, so either may be taken", name, ref.Kind, matches[0].Key, matches[1].Key)
			f.Place = o.LabelPlace(ref.Path)
			p.Report(f)
		case len(matches) == 0 && !comesLater(o.Render, func(r *simulate.Render) bool { return len(selected(r, o, ref)) > 0 }):
			p.Report(noMatch(o, ref))
		}
	}
}

func noMatch(o *simulate.Object, ref managed.Reference) lint.Finding {
	ofKind := candidates(o.Render, o, ref)
	if len(ofKind) == 0 {
		f := finding.About(o, ref.Path, "%s looks within the XR, which composes no %s, so it never resolves", fieldName(ref), kindText(ref))
		f.Place = o.LabelPlace(ref.Path)
		f.Remedy = "compose one; for one that another XR composes, drop matchControllerRef and select by labels"
		return f
	}
	labels := ref.Get("matchLabels")
	at := labels.Path
	var wanted []string
	for _, key := range labels.Keys() {
		wanted = append(wanted, key+"="+labels.Text(key))
		if !slices.ContainsFunc(ofKind, func(other *simulate.Object) bool { return hasLabel(other, key, labels.Text(key)) }) {
			at = labels.Path.Key(key)
		}
	}
	f := finding.About(o, at, "%s looks within the XR, where no %s has the labels %s, so it never resolves", fieldName(ref), kindText(ref), strings.Join(wanted, ", "))
	f.Remedy = "correct the labels, or put them on the object that is meant"
	if ref.Kind != "" {
		f.Related = []lint.Related{{Place: ofKind[0].KeyPlace(), Message: ofKind[0].String() + " is composed here"}}
	}
	return f
}

// fieldName returns a reference's path below spec.forProvider or spec.
func fieldName(ref managed.Reference) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref.Path.String(), "spec."), "forProvider.")
}

// selected returns the objects of a render that a selector matches, or may match.
func selected(r *simulate.Render, from *simulate.Object, ref managed.Reference) []*simulate.Object {
	labels := ref.Get("matchLabels")
	return slices.DeleteFunc(candidates(r, from, ref), func(o *simulate.Object) bool {
		lacks := func(key string) bool { return !hasLabel(o, key, labels.Text(key)) }
		return !hasUnknownLabels(o) && slices.ContainsFunc(labels.Keys(), lacks)
	})
}

func hasUnknownLabels(o *simulate.Object) bool { return o.Unknown(fieldpath.New("metadata", "labels")) }

func hasLabel(o *simulate.Object, key, value string) bool {
	label := fieldpath.Root(o.Sent).Get("metadata", "labels", key)
	return label.Written && label.Text() == value
}

var managedSharedSelector = &check.Rule{
	ID: "managed/shared-selector", Severity: lint.Warning,
	Summary: "A selector finds an object of the XR by labels that every XR gives it",
	Doc: "Without matchControllerRef, a selector looks at the whole namespace or cluster. Once there are two XRs, one may be tied to the other's resource. " +
		"A selector that matches none of the XR's own objects is assumed to mean one outside the XR.",
	Remedy: "add matchControllerRef: true",
	Hooks:  check.Hooks{Module: checkSharedSelectors},
}

func checkSharedSelectors(p *check.Pass) error {
	for _, o := range p.Seen() {
		for _, ref := range referencesOf(o) {
			if !ref.IsSelector || ref.Get("matchControllerRef").Value == true {
				continue
			}
			matches := slices.DeleteFunc(selected(o.Render, o, ref), hasUnknownLabels)
			// With no CRD and no labels, nothing shows that one of the XR's own objects is meant.
			vague := ref.Kind == "" && len(ref.Get("matchLabels").Keys()) == 0
			if len(matches) == 0 || vague || !isConstant(p, o, ref) {
				continue
			}
			f := finding.About(o, ref.Path, "%s selects %s by labels that are the same in every XR, so with two XRs it may take the other's", fieldName(ref), selectedText(ref, matches))
			f.Place = o.LabelPlace(ref.Path)
			p.Report(f)
		}
	}
	return nil
}

// selectedText names what a selector finds. Without a CRD its kind is not known, so of several matches none is named.
func selectedText(ref managed.Reference, matches []*simulate.Object) string {
	isOtherKind := func(o *simulate.Object) bool { return o.GroupKind != matches[0].GroupKind }
	if ref.Kind == "" && slices.ContainsFunc(matches, isOtherKind) {
		return "one of the XR's objects"
	}
	return matches[0].String()
}

// isConstant reports whether another XR would have a selector's labels, where the selector can see them.
func isConstant(p *check.Pass, o *simulate.Object, ref managed.Reference) bool {
	r := o.Render
	labels := ref.Get("matchLabels")
	supplied := suppliedText(r)
	for _, key := range labels.Keys() {
		if slices.ContainsFunc(supplied, func(text string) bool { return isPartOf(labels.Text(key), text) }) {
			return false
		}
	}
	return slices.ContainsFunc(lifecycle.NeighboursOf(r), func(neighbour lifecycle.Neighbour) bool {
		second := p.Render(r.Origin, neighbour.Input).Object(o.Key)
		if second == nil || second.Namespace() != o.Namespace() {
			return false
		}
		there, _ := labels.Path.Get(second.Body)
		return reflect.DeepEqual(there, labels.Value)
	})
}

// isPartOf reports whether a label's value is made from some text. A letter or two, such as a zone, must stand alone.
func isPartOf(value, text string) bool {
	if len(text) > 2 {
		return strings.Contains(value, text)
	}
	return slices.Contains(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_.", r) }), text)
}
