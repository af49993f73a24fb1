package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// Found is a finding, with the smallest input that shows it.
type Found struct {
	lint.Finding

	composite   renderer.Object
	connections map[string]map[string][]byte
	context     context
	observed    map[string]renderer.Object
	// subject names the input in a file's name, and resource is a key that its render must have.
	subject, resource string

	// loose is the field whose free value the fault depends on, or nil.
	loose *specgen.Field
	// byPresence is set where a field fails with any value.
	byPresence bool
	// remedy is worded last, since later inputs may add to it.
	remedy remedy
	// gap is equal for faults that one constraint would close, or "".
	gap string
	// withheld marks what is not worth telling.
	withheld bool
	attempts int
}

// describe classifies the witness's fault, and words it.
func (w *witness) describe() *Found {
	loose := w.loose()
	// What would only be a warning on a fixture is too little to invent an input for.
	f := w.fault()
	isMinor := f.Severity != lint.Error && !strings.HasPrefix(f.Rule, "search/") && (loose != nil || w.name != "")
	// So is the API server's advice on a text that was made up to match a pattern.
	isMinor = isMinor || f.Rule == "object/warning" && slices.ContainsFunc(w.culprits, isMadeUpText)
	// A workload whose pods are refused does not run, so a name that causes it is worth telling.
	withheld := isMinor && (f.Rule != "workload/pods-refused" || loose != nil)

	var remedy remedy
	if !withheld {
		remedy = w.propose(loose)
	}
	blamed := slices.Clone(w.culprits)
	if loose != nil && !slices.ContainsFunc(blamed, func(c *specgen.Choice) bool { return c.Field == loose.Field }) {
		blamed = append(blamed, w.row.Of(loose.Field))
	}
	if remedy.partner != nil && !slices.Contains(blamed, remedy.partner) {
		blamed = append(blamed, remedy.partner)
	}
	found := w.newFound(w.fault(), blamed)
	found.remedy = remedy
	found.gap = remedy.gap()
	found.withheld = withheld
	found.byPresence = loose == nil && slices.ContainsFunc(w.culprits, w.failsByPresence)
	isOffered := w.offered() || f.Certain && w.name == ""
	if found.Severity == lint.Error && (loose != nil || !isOffered || f.Outside) {
		found.Severity = lint.Warning
	}
	if loose != nil {
		found.loose = loose.Field
		found.gap = gapOfLoose(loose.Field)
	}
	if f.Outside {
		found.withheld = w.elsewhere()
		found.remedy.Kind = 0
		found.Remedy = "give it a default or guard the read; if every cluster has it, add a fixture that supplies it"
	}
	return found
}

// newFound words a fault of the witness's input, with the choices that are to blame.
func (w *witness) newFound(f *finding.Fault, blamed []*specgen.Choice) *Found {
	c := w.contexts[w.row.Context()]
	spec := w.space.Spec(w.row)
	found := &Found{
		Finding: f.Finding, context: c, observed: f.Observed, connections: f.Connections, resource: w.seen.expected(f),
		composite: w.FixtureManifest(renderer.Input{Name: w.nameFor(w.input), Namespace: c.namespace, Spec: spec, Unclaimed: c.unclaimed}),
	}
	found.Spec = jsontext.Compact(w.Secrets.Mask(spec))
	found.Related = slices.Clone(f.Related)
	var conditions, subjects []string
	for _, c := range blamed {
		conditions = append(conditions, w.condition(c))
		if c.Field.Path != nil {
			subjects = append(subjects, c.Field.Name)
			found.Related = append(found.Related, lint.Related{Place: w.XRD.Place(c.Field.Path), Message: admitsNote(c)})
		}
	}
	if w.name != "" {
		conditions = append(conditions, nameCondition(w.name))
		subjects = append(subjects, "name")
	}
	found.subject = strings.Join(subjects, "-")
	switch {
	case len(conditions) > 0:
		found.Message = "when " + strings.Join(conditions, " and ") + ": " + found.Message
	case !w.life:
		found.Message = "with only the required fields set: " + found.Message
	}
	return found
}

// condition says what a choice does, as a clause.
func (w *witness) condition(c *specgen.Choice) string {
	f := c.Field
	name := f.String()
	verb := " is "
	if f.IsKey {
		name = "a key of " + name
	}
	switch {
	case f.Path == nil && w.contexts[c.Value.(int)].isEmpty():
		if slices.ContainsFunc(w.contexts, func(other context) bool { return len(other.marks)+len(other.pipeline) > 0 }) {
			return "there are no labels, no annotations, no context and no environment"
		}
		return "there is no environment"
	case f.Path == nil:
		return fmt.Sprintf("everything but the spec is as in fixture %q", w.contexts[c.Value.(int)].origin.Fixture)
	case c.Kind == specgen.Absent && isScalar(f.Default):
		return name + verb + "its default, " + jsontext.Compact(f.Default)
	case isEmpty(c):
		return name + verb + "empty"
	case c.Kind == specgen.Absent:
		return name + verb + "left out"
	case c.Kind == specgen.Present:
		return name + verb + "set"
	case c.Kind == specgen.Repeated && c.Shared != nil:
		return fmt.Sprintf("two items of %s have the same %s", name, c.Shared.Name)
	case c.Kind == specgen.Repeated:
		return name + " repeats an item"
	case c.Kind == specgen.Items && c.Count == 1:
		return name + verb + "not empty"
	case c.Kind == specgen.Items:
		return fmt.Sprintf("%s has %d members", name, c.Count)
	}
	if w.failsByPresence(c) || c.Field.Sampled && len(jsontext.Compact(c.Value)) > 2*longQuote {
		return name + verb + "set"
	}
	if text, _ := c.Value.(string); len(text) > longQuote {
		return fmt.Sprintf("%s has %d characters", name, utf8.RuneCountInString(text))
	}
	return name + verb + jsontext.Compact(w.Secrets.Mask(c.Value))
}

// longQuote is the length from which text is described rather than quoted.
const longQuote = 32

func isMadeUpText(c *specgen.Choice) bool { return isText(c) && !c.Known }

func isEmpty(c *specgen.Choice) bool {
	byDefault := c.Kind == specgen.Absent && c.Field.Default != nil && !isScalar(c.Field.Default) && fieldpath.Count(c.Field.Default) == 1
	items, isList := c.Value.([]any)
	return byDefault || c.Kind == specgen.Items && c.Count == 0 || c.Field.Sampled && isList && len(items) == 0
}

func admitsNote(c *specgen.Choice) string {
	switch {
	case c.Free && c.Kind == specgen.Number:
		return c.Field.String() + " has no limit"
	case c.Free && (c.Kind == specgen.Text || c.Kind == specgen.Long):
		return c.Field.String() + " allows any string"
	}
	return c.Field.String() + " is declared here"
}
