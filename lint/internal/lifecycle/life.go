package lifecycle

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/invent"
	"github.com/cuegate/cuegate/lint/internal/loss"
)

// The rules under which this package reports.
const (
	RuleWithdrawn  = "search/withdrawn"
	RuleEarlyReady = "search/early-ready"
	RuleNeverReady = "search/never-ready"
)

// Simulation is what the life of any XR of one API is played with.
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
	l := newLife(s, first)
	l.replay(first)
	return l.renders, l.faults
}

// life is the reconciles of one XR.
type life struct {
	Simulation
	origin simulate.Origin
	input  renderer.Input
	// required holds the objects that requirements select from.
	required []renderer.Object
	statuses *invent.Statuses
	renders  []*simulate.Render
	faults   []finding.Fault
	// objects holds each resource as it was first rendered.
	objects map[string]*simulate.Object
	// status is the XR's, as the last reconcile left it.
	status renderer.Object
}

type observed = map[string]renderer.Object

// newLife starts from a first reconcile. The statuses also have what other forms of the API read.
func newLife(s Simulation, first *simulate.Render, others ...renderer.Renderer) *life {
	l := &life{
		Simulation: s, origin: first.Origin, input: first.Input, required: first.Cluster,
		statuses: invent.New(s.Module, s.Hints, others...), objects: map[string]*simulate.Object{},
	}
	l.input.Required = nil
	return l
}

// withCreated returns what is observed once a render's new objects exist beside the others.
func (l *life) withCreated(r *simulate.Render, existing observed) observed {
	all := maps.Clone(existing)
	for _, o := range r.Objects() {
		if !o.Held && all[o.Key] == nil {
			l.objects[o.Key] = o
			all[o.Key] = invent.Created(o)
		}
	}
	return all
}

func (l *life) replay(last *simulate.Render) {
	healthy := observed{}
	for range invent.MaxStages {
		created := l.withCreated(last, healthy)
		if len(created) == len(healthy) {
			l.findUnreachable(last, healthy)
			break
		}
		last = l.playStage(last, created, healthy)
		if last.Err != nil {
			return
		}
	}
	l.simulateUnready(last, healthy)
	l.loseRequirements(last, healthy)
}

// playStage plays the reconciles from the creation of some objects until they are ready. It adds
// them to healthy, and returns the last render.
func (l *life) playStage(last *simulate.Render, created, healthy observed) *simulate.Render {
	wasFaithful := !l.hasCustom(healthy)
	fresh := l.render(created)
	starting := maps.Clone(created)
	for _, key := range slices.Sorted(maps.Keys(created)) {
		if healthy[key] == nil {
			starting[key] = l.statuses.Starting(l.objects[key], created[key])
			healthy[key] = l.statuses.Healthy(l.objects[key], created[key])
		}
	}
	next := l.render(healthy)
	// Where the same made-up values do for the next render, they are not why this one fails.
	l.record(fresh, "once its objects exist but have no status", wasFaithful || next.Err == nil)
	l.record(next, "once its objects are ready", !l.hasCustom(healthy))
	l.findEarlyReady(last, fresh)
	if next.Err != nil {
		return next
	}
	l.findEarlyReady(last, next)
	if fresh.Err != nil {
		return next
	}
	l.findEarlyReady(fresh, next)
	if !reflect.DeepEqual(starting, created) {
		in := fresh.Input
		in.Observed, in.Required = starting, nil
		if r := l.Reconcile(l.origin, in, l.required); r.Err != nil {
			l.record(r, "while a provider is still creating its resources", true)
		}
	}
	return next
}

func (l *life) hasCustom(seen observed) bool {
	for key := range seen {
		if invent.IsCustom(l.objects[key]) {
			return true
		}
	}
	return false
}

// record notes a render, and its faults. A failure counts only if what was
// observed is true to life, or if no other value of the same type would do.
func (l *life) record(r *simulate.Render, when string, faithful bool) {
	l.renders = append(l.renders, r)
	if r.Err != nil && !faithful && l.statuses.GuessedType {
		return
	}
	for _, f := range l.Judge(r) {
		mistyped := f.Cause == string(apply.WrongType) || f.Problem != nil && f.Problem.Mistyped
		f.Certain = f.Cause == string(apply.UnknownField) || mistyped && !l.statuses.GuessedType
		if !f.Certain && (f.Fatal && !faithful || !f.Fatal && l.mayRestOnGuess(f)) {
			continue
		}
		f.Certain = f.Certain || isSpelledOut(f, r.Input.Spec)
		if f.Fatal && !mistyped {
			f.Remedy = "guard the read: an object has no status at first, and counters that are zero are left out"
		}
		f.Message = when + ": " + f.Message
		f.Observed = r.Input.Observed
		f.Connections = r.Input.Connections
		l.add(f)
	}
}

// mayRestOnGuess reports whether a fault quotes a made-up value, or is not about one object, so that any may be behind it.
func (l *life) mayRestOnGuess(f finding.Fault) bool {
	return f.Resource == "" && len(l.statuses.Guesses) > 0 || l.statuses.IsGuess(f.Value) || l.statuses.IsGuess(f.Message)
}

// isSpelledOut reports whether the value that a fault is about stands on its line or in the XR, and so was not observed.
func isSpelledOut(f finding.Fault, spec renderer.Object) bool {
	// A short value, such as 0, may stand there by chance.
	if len(f.Value) < 3 {
		return false
	}
	isSpelled := strings.Contains(finding.LineAt(f.Place), f.Value)
	fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
		isSpelled = isSpelled || value == f.Value
		return !isSpelled
	})
	return isSpelled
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
	l.add(finding.Fault{Finding: f, ID: finding.IDOf(f), Observed: seen, Certain: true})
}

func hintPlace(o *simulate.Object) lint.Place {
	return o.Render.Result.Place(fieldpath.New("resources", o.Key, "ready"))
}

// findEarlyReady reports a pass that is ready although the next one adds a resource.
func (l *life) findEarlyReady(earlier, later *simulate.Render) {
	objects := earlier.Objects()
	if len(objects) == 0 || slices.ContainsFunc(objects, func(o *simulate.Object) bool { return o.Held || o.Ready != renderer.Ready }) {
		return
	}
	for _, o := range later.Objects() {
		if earlier.Object(o.Key) == nil {
			l.report(RuleEarlyReady, o.KeyPlace(), o, later.Input.Observed,
				fmt.Sprintf("%s is added only after a reconcile in which every resource is ready, so the XR is reported ready without it", o),
				lint.Related{Place: hintPlace(objects[0]), Message: objects[0].String() + " is ready before then"})
			return
		}
	}
}
