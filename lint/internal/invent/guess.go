package invent

import (
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// fixtureStatus returns the largest status that a fixture gives the resource where it is ready.
func (s *Statuses) fixtureStatus(key string) renderer.Object {
	best := renderer.Object{}
	for _, r := range s.module.Renders() {
		status, _ := r.Input.Observed[key]["status"].(renderer.Object)
		if o := r.Object(key); o != nil && o.Ready == renderer.Ready && fieldpath.Count(status) > fieldpath.Count(best) {
			best = status
		}
	}
	return best
}

// trouble matches the names of what a healthy object does not have.
var trouble = regexp.MustCompile(`(?i)fail|error|degrad|stall|pending|progress|reconcil|delet|terminat|unavail|unhealth|unknown|suspend|paus|not([^aei]|$)|creating|false`)

// conditionTypes adds to some types those that the module looks for in an object.
func (s *Statuses) conditionTypes(o *simulate.Object, types ...string) []string {
	if _, declared, _ := s.module.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Condition != nil {
		types = append(types, declared.Readiness.Condition.Type)
	}
	return s.hintedConditions(types...)
}

func (s *Statuses) hintedConditions(types ...string) []string {
	types = slices.Concat(types, specgen.HintedTexts(s.hints, "type"), s.hints.ConstantsOf("#type"))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(types))), func(name string) bool {
		return trouble.MatchString(name) || name == "" || name == "True" || name[0] < 'A' || name[0] > 'Z'
	})
}

// statusReads returns the reads of an object's status, the longest first. Their paths start in the object.
func (s *Statuses) statusReads(key string) []renderer.Read {
	var reads []renderer.Read
	for _, read := range s.reads {
		if len(read.Path) > 0 && (read.Path[0] == key || read.Path[0] == renderer.Any) {
			reads = append(reads, read)
		}
	}
	reads = statusReadsBelow(reads, 1)
	slices.SortStableFunc(reads, func(a, b renderer.Read) int { return len(b.Path) - len(a.Path) })
	return reads
}

// statusReadsBelow cuts some labels off each path, and keeps those that then lead into a status.
func statusReadsBelow(reads []renderer.Read, labels int) []renderer.Read {
	var below []renderer.Read
	for _, read := range reads {
		read.Path = read.Path[min(labels, len(read.Path)):]
		if len(read.Path) > 1 && read.Path[0] == "status" && read.Path[1] != "conditions" {
			below = append(below, read)
		}
	}
	return below
}

var (
	flagName   = regexp.MustCompile(`^(is[A-Z]\w*|ready|healthy|available|succeeded|synced|established|initialized|provisioned|bound|active)$`)
	numberName = regexp.MustCompile(`(?i)(replicas?|instances|members|nodes|count|port|generation|size)$`)
)

// Text is the value of a string of which nothing is known.
const Text = "observed"

// guess returns a value for a field of a healthy status, or nil where it would have none.
// wanted is what the source tests the field for, or nil.
func (s *Statuses) guess(name string, wanted any) any {
	texts := specgen.HintedTexts(s.hints, name)
	if text, isText := wanted.(string); isText {
		texts = slices.Insert(texts, 0, text)
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" || trouble.MatchString(text) })
	switch {
	case trouble.MatchString(name):
		return nil
	case wanted == true:
		return true
	case len(texts) > 0:
		return texts[0]
	case numberName.MatchString(name) || len(s.hints.Of(name).Numbers) > 0 && !flagName.MatchString(name) && slices.Max(s.hints.Of(name).Numbers) > 0:
		return int64(1)
	case flagName.MatchString(name):
		return true
	}
	return Text
}
