package lifecycle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
)

// maxSingled bounds the objects that are troubled one at a time.
const maxSingled = 12

func withdrawn(before, after *simulate.Render) []*simulate.Object {
	return slices.DeleteFunc(slices.Clone(before.Objects()), func(o *simulate.Object) bool { return o.Held || after.Err != nil || after.Object(o.Key) != nil })
}

// simulateUnready lets the resources stop being ready: all at once and, if that shows anything, one by one.
func (l *life) simulateUnready(settled *simulate.Render, healthy observed) {
	var keys []string
	all := maps.Clone(healthy)
	for _, key := range slices.Sorted(maps.Keys(healthy)) {
		if object := l.statuses.Unready(l.objects[key], healthy[key]); object != nil {
			keys = append(keys, key)
			all[key] = object
		}
	}
	if len(keys) == 0 {
		return
	}
	unready := l.render(all)
	l.record(unready, "once its objects stop being ready", true)
	if len(withdrawn(settled, unready)) == 0 {
		return
	}
	for _, key := range keys[:min(maxSingled, len(keys))] {
		one := maps.Clone(healthy)
		one[key] = all[key]
		r := l.render(one)
		l.renders = append(l.renders, r)
		dependency := l.objects[key]
		for _, o := range withdrawn(settled, r) {
			if o.Key != key {
				l.report(RuleWithdrawn, o.KeyPlace(), o, one,
					fmt.Sprintf("%s is left out when %s stops being ready, so Crossplane deletes it", o, dependency),
					lint.Related{Place: dependency.KeyPlace(), Message: "it waits for this resource"})
			}
		}
	}
}

// loseRequirements takes away what the requirements found.
func (l *life) loseRequirements(settled *simulate.Render, healthy observed) {
	var named []string
	kept := map[string][]renderer.Object{}
	for _, name := range slices.Sorted(maps.Keys(settled.Input.Required)) {
		objects := settled.Input.Required[name]
		if len(objects) > 0 && settled.Result.Requirements[name].MatchName != "" {
			named = append(named, fmt.Sprintf("%q", name))
		} else if len(objects) > 0 {
			kept[name] = objects
		}
	}
	if len(named) == 0 {
		return // each reconcile has had a first pass with nothing delivered
	}
	// One object for each that a selector by label finds is meant to come and go.
	in := l.input
	in.Observed = healthy
	in.Required = kept
	r := l.Render(l.origin, in)
	l.record(r, "once a requirement is not found", true)
	for _, o := range withdrawn(settled, r) {
		l.report(RuleWithdrawn, o.KeyPlace(), o, nil,
			fmt.Sprintf("%s is left out when requirement %s is not found, so Crossplane deletes it", o, strings.Join(named, " or ")))
	}
}
