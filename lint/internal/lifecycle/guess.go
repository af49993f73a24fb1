package lifecycle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/specgen"
)

// fixtureStatus returns the largest status that a fixture gives the resource where it is ready.
func (l *life) fixtureStatus(key string) renderer.Object {
	best := renderer.Object{}
	for _, r := range l.Renders() {
		status, _ := r.Input.Observed[key]["status"].(renderer.Object)
		if o := r.Object(key); o != nil && o.Ready == renderer.Ready && fieldpath.Count(status) > fieldpath.Count(best) {
			best = status
		}
	}
	return best
}

// trouble matches the names of what a healthy object does not have.
var trouble = regexp.MustCompile(`(?i)fail|error|degrad|stall|pending|progress|reconcil|delet|terminat|unavail|unhealth|unknown|suspend|paus|not|creating|false`)

// conditionTypes adds to some types those that the module looks for.
func (l *life) conditionTypes(o *simulate.Object, types ...string) []string {
	if _, declared, _ := l.Declared(o.GroupKind); declared.Readiness != nil && declared.Readiness.Condition != nil {
		types = append(types, declared.Readiness.Condition.Type)
	}
	types = slices.Concat(types, specgen.HintedTexts(l.Hints, "type"), l.Hints.ConstantsOf("#type"))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(types))), func(name string) bool {
		return trouble.MatchString(name) || name == "" || name == "True" || name[0] < 'A' || name[0] > 'Z'
	})
}

// statusReads returns the paths in an object's status that the module reads, longest first.
func (l *life) statusReads(key string) (paths [][]string) {
	for _, read := range l.reads {
		path := read.Path
		if len(path) > 2 && (path[0] == key || path[0] == renderer.Any) && path[1] == "status" && path[2] != "conditions" &&
			!slices.ContainsFunc(path[1:], func(label string) bool { return label != renderer.Any && strings.HasPrefix(label, "\x00") }) {
			paths = append(paths, path[1:])
		}
	}
	slices.SortStableFunc(paths, func(a, b []string) int { return len(b) - len(a) })
	return paths
}

var (
	flagName   = regexp.MustCompile(`^(is[A-Z]\w*|ready|healthy|available|succeeded|synced|established|initialized|provisioned|bound|active)$`)
	numberName = regexp.MustCompile(`(?i)(replicas?|instances|members|nodes|count|port|generation|size)$`)
)

// guess returns a value for a field of a healthy status, or nil where it would have none.
func (l *life) guess(name string) any {
	texts := slices.DeleteFunc(specgen.HintedTexts(l.Hints, name), func(text string) bool { return text == "" || trouble.MatchString(text) })
	switch {
	case trouble.MatchString(name):
		return nil
	case len(texts) > 0:
		return texts[0]
	case numberName.MatchString(name) || len(l.Hints.Of(name).Numbers) > 0 && !flagName.MatchString(name) && slices.Max(l.Hints.Of(name).Numbers) > 0:
		return int64(1)
	case flagName.MatchString(name):
		return true
	}
	return "observed"
}
