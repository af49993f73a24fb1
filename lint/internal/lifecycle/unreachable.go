package lifecycle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// findUnreachable looks for a hint or a guard that waits for a condition which its kind never gets.
// It gives the objects those conditions: all at once and, if that changes anything, one by one.
func (l *life) findUnreachable(settled *simulate.Render, healthy observed) {
	all := maps.Clone(healthy)
	added := map[string]string{}
	for key := range healthy {
		if object, what := l.statuses.WithImpossibleConditions(l.objects[key], healthy[key]); object != nil {
			all[key], added[key] = object, what
		}
	}
	if len(added) == 0 || len(l.released(settled, all)) == 0 {
		return
	}
	keys := slices.Sorted(maps.Keys(added))
	for _, key := range keys[:min(len(keys), maxSingled)] {
		one := maps.Clone(healthy)
		one[key] = all[key]
		for _, o := range l.released(settled, one) {
			waitsFor := fmt.Sprintf("%s has %s, which a %s never has", subjectOf(o, l.objects[key]), added[key], l.objects[key].GroupKind.Kind)
			if settled.Object(o.Key) == nil {
				l.report(RuleNeverReady, o.KeyPlace(), o, healthy, fmt.Sprintf("%s is rendered only once %s", o, waitsFor))
			} else {
				l.report(RuleNeverReady, hintPlace(o), o, healthy, fmt.Sprintf("%s is ready only once %s", o, waitsFor))
			}
		}
	}
}

// released returns the objects that another observed state adds to a settled render, or makes ready for the first time.
func (l *life) released(settled *simulate.Render, seen observed) []*simulate.Object {
	in := settled.Input
	in.Observed, in.Required = seen, nil
	// The render is not noted, or it would count as one in which the resource is ready.
	objects := l.Reconcile(l.origin, in, l.required).Objects()
	return slices.DeleteFunc(slices.Clone(objects), func(o *simulate.Object) bool {
		before := settled.Object(o.Key)
		return before != nil && (o.Ready != renderer.Ready || before.Ready == renderer.Ready || l.WasReady(o.Key))
	})
}

func subjectOf(o, waitedFor *simulate.Object) string {
	if o.Key == waitedFor.Key {
		return "it"
	}
	return waitedFor.String()
}

// AlwaysNotReady returns the finding for an object whose hint is NotReady whatever the cluster does.
func AlwaysNotReady(m *simulate.Module, o *simulate.Object) (lint.Finding, bool) {
	at := hintPlace(o)
	return lint.Finding{
		Rule: RuleNeverReady, Severity: lint.Warning, Place: at, Resource: o.Key, Cause: "life",
		Message: fmt.Sprintf("the ready hint of %s is always NotReady, so the XR never becomes ready", o),
	}, m.Renderer.Reading().AlwaysNotReady(o.Key, at)
}
