package pipeline

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelinePlaceholder = &check.Rule{
	ID: "pipeline/placeholder", Severity: lint.Warning,
	Summary: "A value holds <no value>, <nil>, map[…] or a failed format verb such as %!d(float64=20)",
	Doc: "Go prints these for a value that is missing, or that does not suit its verb, and goes on. The cluster then stores the text as it is. " +
		"patch-and-transform hands every number to a format as a float64.",
	Remedy:      "give the value a default, or print the field only where the value exists",
	FollowsFrom: []string{"object/*", "compose/*", "contract/status"},
	Hooks:       check.Hooks{Enabled: isComposition, Render: checkPlaceholders, Module: checkFormats},
}

// resourceName is where a template writes an object's resource name.
var resourceName = fieldpath.New("metadata", "annotations", gotemplate.NameAnnotation)

func checkPlaceholders(p *check.Pass, r *simulate.Render) {
	var findings []lint.Finding
	// The fields that one absent value spoils are one finding.
	byAbsent := map[string]int{}
	add := func(path fieldpath.Path, text string, f lint.Finding) {
		origin := composition.OutcomeOf(r.Result).Origin(path)
		// Text that the author or the XR spells out is meant.
		isComputed := origin.Computed && !origin.Spelt && !origin.Unknown
		if !isComputed || p.CausedOn(origin.Value) || holdsText(r.Input.Spec, text) {
			return
		}
		// Only a patch's format is given whole numbers as doubles.
		if step.Placeholder(text) == "" && origin.Format.IsZero() {
			return
		}
		absent := origin.Absent
		if f.Resource == "" && text == "<no value>" {
			absent = "status" // it waits for the objects, whichever of their fields it reads
		}
		first, isRepeat := byAbsent[absent]
		if isRepeat && absent != "" {
			findings[first].Related = finding.FirstFew(append(findings[first].Related, lint.Related{Place: origin.Value, Message: finding.SameReason}))
			return
		}
		byAbsent[absent] = len(findings)
		findings = append(findings, describePlaceholder(f, text, origin))
	}
	for _, o := range r.Objects() {
		root := fieldpath.New("resources", o.Key)
		if text := step.Placeholder(o.Key); text != "" && !r.Result.IsPartial() {
			origin := composition.OutcomeOf(r.Result).Origin(root.Key("object").Join(resourceName))
			p.Report(lint.Finding{Place: o.KeyPlace(), Resource: o.Key, Absent: origin.Absent, Message: fmt.Sprintf("the resource name %q holds %s", o.Key, text)})
		}
		for path, text := range placeholdersIn(o.Body) {
			add(root.Key("object").Join(path), text, finding.About(o, path, "%s", path))
		}
	}
	for path, text := range placeholdersIn(renderer.Object{"status": r.Result.Status}) {
		add(path, text, lint.Finding{Path: path.String(), Message: "the XR's " + path.String()})
	}
	for _, f := range findings {
		p.Report(f)
	}
}

// placeholdersIn yields the fields that hold one, in their key, their value or a Secret's base64.
func placeholdersIn(object renderer.Object) iter.Seq2[fieldpath.Path, string] {
	return func(yield func(fieldpath.Path, string) bool) {
		more := true
		fieldpath.Walk(object, func(path fieldpath.Path, value any) bool {
			if len(path) == 0 || !more {
				return more
			}
			text, _ := value.(string)
			if len(path) > 1 && path[len(path)-2].Key == "data" {
				decoded, _ := base64.StdEncoding.DecodeString(text) // other text gives nothing
				text += string(decoded)
			}
			if found := cmp.Or(step.Placeholder(text), step.Placeholder(path[len(path)-1].Key), exponentIn(text)); found != "" {
				more = yield(path, found)
			}
			return more
		})
	}
}

// exponent matches a double of a million or more, as %v prints it.
var exponent = regexp.MustCompile(`\d(\.\d+)?e\+\d\d`)

func exponentIn(text string) string {
	if !strings.Contains(text, "e+") {
		return ""
	}
	return exponent.FindString(text)
}

// describePlaceholder completes a finding whose message names the field.
func describePlaceholder(f lint.Finding, text string, origin step.Origin) lint.Finding {
	f.Place = origin.Value
	f.Cause = "placeholder"
	switch verb, isFormat := strings.CutPrefix(text, "%!"); {
	case isFormat && !strings.Contains(verb, "<nil>"):
		f.Place = origin.Format.Or(f.Place)
		// What follows the = is the value, which may be secret.
		verb, _, hasValue := strings.Cut(verb, "=")
		if hasValue {
			verb += "=…)"
		}
		f.Message += " holds %!" + verb + ", since a format does not suit its values"
		f.Remedy = "use one verb for each value, and %v or one that suits its type; for %d in a patch, convert the number to int64 first"
	case strings.HasPrefix(text, "map["):
		f.Message += " holds a map as Go prints it, such as map[key:value]"
		f.Remedy = "pipe the map through `toJson`, or through `toYaml | nindent`"
	case step.Placeholder(text) == "":
		f.Place = origin.Format
		f.Message += " holds a number with an exponent, since %v prints a million as 1e+06"
		f.Remedy = "convert the number to a string or to int64 before the format"
	case origin.Absent != "":
		f.Absent = origin.Absent
		f.Message += fmt.Sprintf(" holds %s, since %s is absent", text, origin.Absent)
	default:
		f.Message += " holds " + text
	}
	return f
}

func holdsText(spec renderer.Object, text string) bool {
	found := false
	fieldpath.Walk(spec, func(_ fieldpath.Path, value any) bool {
		written, _ := value.(string)
		found = found || strings.Contains(written, text)
		return !found
	})
	return found
}
