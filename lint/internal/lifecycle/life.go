// Package lifecycle plays the reconciles after the first: objects appear, become ready, and stop
// being ready. It reports what the rules find in those renders, and what only their sequence shows.
package lifecycle

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/loss"
)

// The rules under which this package reports.
const (
	RuleWithdrawn  = "search/withdrawn"
	RuleEarlyReady = "search/early-ready"
	RuleNeverReady = "search/never-ready"
)

// Simulation is what the life of any composite of one API is played with.
type Simulation struct {
	*simulate.Module
	Hints *renderer.Hints
	// Judge returns the faults of a render that are not known yet.
	Judge func(*simulate.Render) []finding.Fault
	// WasReady reports whether a resource has been ready in some render.
	WasReady func(key string) bool
}

// Applies reports whether the API can tell one reconcile from the next, in a cluster with these objects.
func Applies(m *simulate.Module, cluster []renderer.Object) bool {
	return m.Renderer.Observes() || len(m.Renderer.Declarations().Kinds) > 0 || len(cluster) > 0
}

// Replay plays the reconciles that follow a first one. It returns their renders, and the faults that they show.
func (s Simulation) Replay(first *simulate.Render) ([]*simulate.Render, []finding.Fault) {
	l := &life{Simulation: s, origin: first.Origin, input: first.Input, required: first.Cluster}
	l.reads = s.Renderer.Reading().Reads(renderer.Observed)
	l.input.Required = nil
	l.replay(first)
	return l.renders, l.faults
}

// life is the reconciles of one composite.
type life struct {
	Simulation
	origin simulate.Origin
	input  renderer.Input
	// required holds the objects that requirements select from.
	required []renderer.Object
	// reads lists what the source reads of observed objects.
	reads   []renderer.Read
	renders []*simulate.Render
	faults  []finding.Fault
	// objects holds each resource as it was first rendered.
	objects map[string]*simulate.Object
	// status is the composite's, as the last reconcile left it.
	status renderer.Object
	// guesses holds the values that were made up for the statuses of custom kinds.
	guesses []string
}

type observed = map[string]renderer.Object

// maxStages bounds a chain of resources that each wait for the one before.
const maxStages = 6

func (l *life) replay(last *simulate.Render) {
	l.objects = map[string]*simulate.Object{}
	healthy, guessed := observed{}, false
	for range maxStages {
		created := maps.Clone(healthy)
		for _, o := range last.Objects() {
			if !o.Held && created[o.Key] == nil {
				l.objects[o.Key], created[o.Key] = o, justCreated(o)
			}
		}
		if len(created) == len(healthy) {
			break
		}
		fresh := l.reconcile(created, "once its objects exist but have no status", !guessed)
		l.compare(last, fresh)
		for _, key := range slices.Sorted(maps.Keys(created)) {
			if healthy[key] == nil {
				healthy[key] = l.healthy(l.objects[key], created[key])
				guessed = guessed || isCustom(l.objects[key])
			}
		}
		next := l.reconcile(healthy, "once its objects are ready", !guessed)
		if next.Err != nil {
			return
		}
		if l.compare(last, next); fresh.Err == nil {
			l.compare(fresh, next)
		}
		last = next
	}
	l.simulateUnready(last, healthy)
	l.loseRequirements(last, healthy)
	l.findUnreachableReady(last, healthy)
}

// reconcile renders with some objects observed. A failure counts only if they are true to life.
func (l *life) reconcile(seen observed, when string, faithful bool) *simulate.Render {
	in := l.input
	in.Observed = maps.Clone(seen)
	return l.record(l.settle(in), when, faithful)
}

func (l *life) record(r *simulate.Render, when string, faithful bool) *simulate.Render {
	l.renders = append(l.renders, r)
	if when == "" || r.Err != nil && !faithful {
		return r
	}
	for _, f := range l.Judge(r) {
		madeUp := slices.ContainsFunc(l.guesses, func(guess string) bool {
			return f.Value == guess || len(guess) > 4 && strings.Contains(f.Value+f.Message, guess)
		})
		// A field is unknown whatever was guessed for its value.
		if !madeUp && (len(l.guesses) == 0 || f.Resource != "" || f.Cause == string(apply.UnknownField)) {
			if f.Message = when + ": " + f.Message; f.Fatal {
				f.Remedy = "guard the read: an object has no status at first, and counters that are zero are left out"
			}
			f.Observed = r.Input.Observed
			l.add(f)
		}
	}
	return r
}

func (l *life) add(f finding.Fault) {
	if !slices.ContainsFunc(l.faults, func(known finding.Fault) bool { return known.ID == f.ID }) {
		l.faults = append(l.faults, f)
	}
}

// report adds a fault of the search's own, about a resource.
func (l *life) report(rule string, at lint.Place, o *simulate.Object, seen observed, message string, related ...lint.Related) {
	f := lint.Finding{Rule: rule, Severity: lint.Warning, Place: at, Resource: o.Key, Cause: "life", Message: message, Related: related}
	if rule == RuleWithdrawn {
		if lost := loss.Of(o); lost != "" {
			f.Severity = lint.Error
			f.Message += lost
		}
		f.Remedy = l.Renderer.Word(renderer.Remedy{Kind: renderer.KeepOnceObserved, Value: o.Key})
	}
	l.add(finding.Fault{Finding: f, ID: finding.IDOf(f), Observed: seen})
}

func hintPlace(o *simulate.Object) lint.Place {
	return o.Render.Result.Place(fieldpath.New("resources", o.Key, "ready"))
}

// compare reports a pass that is ready although the next one adds a resource.
func (l *life) compare(earlier, later *simulate.Render) {
	objects := earlier.Objects()
	if len(objects) == 0 || slices.ContainsFunc(objects, func(o *simulate.Object) bool { return o.Held || o.Ready != renderer.Ready }) {
		return
	}
	for _, o := range later.Objects() {
		if earlier.Object(o.Key) == nil {
			l.report(RuleEarlyReady, o.KeyPlace(), o, later.Input.Observed,
				fmt.Sprintf("%s is added only after a reconcile in which every resource is ready, so the composite is reported ready without it", o),
				lint.Related{Place: hintPlace(objects[0]), Message: objects[0].String() + " is ready before then"})
			return
		}
	}
}

func withdrawn(before, after *simulate.Render) []*simulate.Object {
	return slices.DeleteFunc(slices.Clone(before.Objects()), func(o *simulate.Object) bool { return o.Held || after.Err != nil || after.Object(o.Key) != nil })
}

// simulateUnready lets the resources stop being ready: all at once and, if that shows anything, one by one.
func (l *life) simulateUnready(settled *simulate.Render, healthy observed) {
	var keys []string
	all := maps.Clone(healthy)
	for _, key := range slices.Sorted(maps.Keys(healthy)) {
		if object := l.unready(l.objects[key], healthy[key]); object != nil {
			keys, all[key] = append(keys, key), object
		}
	}
	if len(keys) == 0 || len(withdrawn(settled, l.reconcile(all, "once its objects stop being ready", true))) == 0 {
		return
	}
	const most = 12
	for _, key := range keys[:min(most, len(keys))] {
		one := maps.Clone(healthy)
		one[key] = all[key]
		for _, o := range withdrawn(settled, l.reconcile(one, "", false)) {
			if dependency := l.objects[key]; o.Key != key {
				l.report(RuleWithdrawn, o.KeyPlace(), o, one,
					fmt.Sprintf("%s is left out when %s stops being ready, so Crossplane deletes it", o, dependency),
					lint.Related{Place: dependency.KeyPlace(), Message: "it waits for this resource"})
			}
		}
	}
}

// loseRequirements takes away what the requirements found.
func (l *life) loseRequirements(settled *simulate.Render, healthy observed) {
	named, kept := []string(nil), map[string][]renderer.Object{}
	for _, name := range slices.Sorted(maps.Keys(settled.Input.Required)) {
		if objects := settled.Input.Required[name]; len(objects) > 0 && settled.Result.Requirements[name].MatchName != "" {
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
	in.Observed, in.Required = healthy, kept
	for _, o := range withdrawn(settled, l.record(l.Render(l.origin, in), "once a requirement is not found", true)) {
		l.report(RuleWithdrawn, o.KeyPlace(), o, nil,
			fmt.Sprintf("%s is left out when requirement %s is not found, so Crossplane deletes it", o, strings.Join(named, " or ")))
	}
}

// findUnreachableReady looks for a hint that turns ready on a status that its built-in kind never has.
func (l *life) findUnreachableReady(settled *simulate.Render, healthy observed) {
	waiting := slices.DeleteFunc(slices.Clone(settled.Objects()), func(o *simulate.Object) bool { return o.Ready == renderer.Ready || l.WasReady(o.Key) })
	if len(waiting) == 0 {
		return
	}
	const most = 12
	tries := 0
	for _, key := range slices.Sorted(maps.Keys(healthy)) {
		object, what := l.impossible(l.objects[key], healthy[key])
		if object == nil || tries == most {
			continue
		}
		tries++
		in := l.input
		in.Observed = maps.Clone(healthy)
		in.Observed[key] = object
		// The render is not noted, or it would count as one in which the resource is ready.
		r := l.Reconcile(l.origin, in, l.required)
		for _, o := range waiting {
			if now := r.Object(o.Key); now != nil && now.Ready == renderer.Ready {
				l.report(RuleNeverReady, hintPlace(now), o, healthy,
					fmt.Sprintf("%s is ready only once %s has %s, which a %s never has", o, subjectOf(o, l.objects[key]), what, l.objects[key].GroupKind.Kind))
			}
		}
	}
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
		Message: fmt.Sprintf("the hint of %s is always NotReady, so the composite never becomes ready", o),
	}, m.Renderer.Reading().AlwaysNotReady(o.Key, at)
}
