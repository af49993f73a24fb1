package manifests

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Choice is a Composition as an XR selects it.
type Choice struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
}

// ChoiceOf returns the name and labels of a Composition.
func ChoiceOf(composition *Object) Choice {
	choice := Choice{Name: composition.Name, Labels: map[string]string{}}
	labels := composition.Field("metadata", "labels")
	for _, key := range labels.Keys() {
		choice.Labels[key] = labels.Text(key)
	}
	return choice
}

// Selection is what an XR or a claim says about its Composition. Both fields may be absent.
type Selection struct{ Name, Labels fieldpath.Field }

// SelectionOf reads compositionRef and compositionSelector, where Crossplane v1 or v2 has them.
func SelectionOf(composite any) Selection {
	spec := fieldpath.Root(composite).Get("spec")
	if spec.Get("crossplane").Written {
		spec = spec.Get("crossplane")
	}
	return Selection{Name: spec.Get("compositionRef", "name"), Labels: spec.Get("compositionSelector", "matchLabels")}
}

// Admits reports whether the selection allows a Composition.
func (s Selection) Admits(choice Choice) bool {
	if s.Name.Text() != "" {
		return s.Name.Text() == choice.Name
	}
	for _, key := range s.Labels.Keys() {
		if value, has := choice.Labels[key]; !has || value != s.Labels.Text(key) {
			return false
		}
	}
	return true
}

// choices lists the tree's Compositions of a kind. It lists none where templated ones may add to them.
func (x *Index) choices(kind schema.GroupKind) []Choice {
	if slices.ContainsFunc(x.templated, func(o *Object) bool { return o.Kind == CompositionKind }) {
		return nil
	}
	var choices []Choice
	for _, composition := range x.compositions {
		if ComposedKind(composition) == kind {
			if x.patches.mayComplete(composition) {
				return nil
			}
			choices = append(choices, ChoiceOf(composition))
		}
	}
	return choices
}
