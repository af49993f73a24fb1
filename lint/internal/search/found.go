package search

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// Found is a finding, with the smallest input that shows it.
type Found struct {
	lint.Finding

	composite renderer.Object
	context   context
	observed  map[string]renderer.Object
	// subject names the input in a file's name, and resource is a key that its render must have.
	subject, resource string

	// loose is the field whose free value the fault depends on, or nil.
	loose *specgen.Field
	// gap is equal for faults that one constraint would close, or "".
	gap string
	// withheld marks what is not worth telling.
	withheld bool
	attempts int
}

// describe classifies the witness's fault, and words it.
func (w *witness) describe() *Found {
	loose := w.loose()
	remedy := w.narrow(loose)
	f := w.try(w.input).fault(w.id)
	blamed := slices.Clone(w.culprits)
	if loose != nil && !slices.ContainsFunc(blamed, func(c *specgen.Choice) bool { return c.Field == loose.Field }) {
		blamed = append(blamed, w.row.Of(loose.Field))
	}
	if remedy.partner != nil && !slices.Contains(blamed, remedy.partner) {
		blamed = append(blamed, remedy.partner)
	}
	if !remedy.exists() && loose == nil && w.offered() {
		if absent := w.absentee(f); absent != nil {
			blamed, remedy = append(blamed, absent), constraintOn(absent, f)
		}
	}

	c := w.contexts[w.row.Context()]
	spec := w.space.Spec(w.row)
	found := &Found{
		Finding: f.Finding, context: c, observed: f.Observed, resource: w.seen.expected(f),
		composite: inputs.Manifest(w.XRD.API, w.nameFor(w.input), c.namespace, spec),
	}
	found.Spec, found.Related = jsontext.Compact(w.Secrets.Mask(spec)), slices.Clone(f.Related)
	var conditions, subjects []string
	for _, c := range blamed {
		conditions = append(conditions, w.condition(c))
		if c.Field.Path != nil {
			subjects = append(subjects, c.Field.Name)
			found.Related = append(found.Related, lint.Related{Place: w.XRD.Place(c.Field.Path), Message: admitsNote(c)})
		}
	}
	if w.name != "" {
		conditions, subjects = append(conditions, nameCondition(w.name)), append(subjects, "name")
	}
	switch found.subject = strings.Join(subjects, "-"); {
	case len(conditions) > 0:
		found.Message = "when " + strings.Join(conditions, " and ") + ": " + found.Message
	case !w.life:
		found.Message = "with the emptiest spec: " + found.Message
	}
	// Items that clash may do so in a shorter list too.
	onlySeemsToHelp := remedy.Kind == renderer.MaxItems && f.Constraint.Kind == renderer.Exclude
	if remedy.exists() && !onlySeemsToHelp {
		found.Remedy = w.Renderer.Word(remedy.Remedy)
	}
	if remedy.closes {
		found.gap = fmt.Sprint(f.Rule, remedy.Remedy, found.Spec, w.name)
	}
	if loose != nil {
		found.loose = loose.Field
	}
	if loose != nil || !w.offered() || f.Outside {
		// What would only be a warning on a fixture is too little to invent an input for.
		found.withheld = f.Severity != lint.Error && !strings.HasPrefix(f.Rule, "search/") && (loose != nil || w.name != "")
		// A workload whose pods are refused does not run, so a name that causes it is worth telling.
		if f.Rule == "workload/pods-refused" && loose == nil {
			found.withheld = false
		}
		if f.Severity == lint.Error {
			found.Severity = lint.Warning
		}
	}
	if f.Outside {
		found.withheld, found.Remedy = w.elsewhere(), "give it a default or guard the read; if every cluster has it, add a fixture that supplies it"
	}
	if f.Rule == RuleDrift {
		found.withheld, found.Remedy = w.driftIsKnown(f, blamed), ""
	}
	return found
}

// driftIsKnown reports whether the translator has warned of the same constraint.
func (w *witness) driftIsKnown(f *finding.Fault, blamed []*specgen.Choice) bool {
	return slices.ContainsFunc(w.earlier, func(other lint.Finding) bool {
		return other.Rule == "xrd/drift" && (other.File == f.File && other.Line == f.Line || f.Path != "" && mentions(other.Message, f.Path) ||
			slices.ContainsFunc(blamed, func(c *specgen.Choice) bool { return mentions(other.Message, c.Field.Name) }))
	})
}

// merged drops what is withheld, and makes one finding of the lines that one value breaks.
func merged(all []*Found) []*Found {
	var kept []*Found
	for _, found := range all {
		first := slices.IndexFunc(kept, func(other *Found) bool {
			return found.gap != "" && other.gap == found.gap && other.Severity == found.Severity
		})
		switch {
		case found.withheld:
		case first >= 0:
			kept[first].Related = append(kept[first].Related, lint.Related{Place: found.Place, Message: "the same input breaks this line too"})
		default:
			kept = append(kept, found)
		}
	}
	return kept
}

// condition says what a choice does, as a clause.
func (w *witness) condition(c *specgen.Choice) string {
	f := c.Field
	name, verb := f.String(), " is "
	if f.IsKey {
		name = "a key of " + name
	}
	switch {
	case f.Path == nil && len(w.contexts[c.Value.(int)].environment)+len(w.contexts[c.Value.(int)].cluster) == 0:
		return "there is no environment"
	case f.Path == nil:
		return fmt.Sprintf("all but the spec is as in fixture %q", w.contexts[c.Value.(int)].origin.Fixture)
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
	if c.Free && !w.matters(c) && c.Field.Default == nil && c.Field.Choices[0].Kind == specgen.Absent {
		return name + verb + "set"
	}
	if text, _ := c.Value.(string); len(text) > longQuote {
		return fmt.Sprintf("%s has %d characters", name, utf8.RuneCountInString(text))
	}
	return name + verb + jsontext.Compact(w.Secrets.Mask(c.Value))
}

// longQuote is the length from which text is described rather than quoted.
const longQuote = 32

func isEmpty(c *specgen.Choice) bool {
	byDefault := c.Kind == specgen.Absent && c.Field.Default != nil && !isScalar(c.Field.Default) && fieldpath.Count(c.Field.Default) == 1
	return byDefault || c.Kind == specgen.Items && c.Count == 0
}

func admitsNote(c *specgen.Choice) string {
	switch {
	case c.Free && c.Kind == specgen.Number:
		return c.Field.String() + " lacks a bound"
	case c.Free && (c.Kind == specgen.Text || c.Kind == specgen.Long):
		return c.Field.String() + " admits any text"
	}
	return c.Field.String() + " is declared here"
}

func lineAt(at source.Place) string {
	data, _ := source.ReadText(at.File) // without the line there are only fewer clues
	if lines := strings.Split(string(data), "\n"); at.Line >= 1 && at.Line <= len(lines) {
		return lines[at.Line-1]
	}
	return ""
}
