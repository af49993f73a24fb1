package gotemplate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// helperSince has, for each helper, the version before which the function lacks it.
var helperSince = map[string]string{
	"toYaml": "v0.3.0", "fromYaml": "v0.3.0", "getResourceCondition": "v0.3.0", "setResourceNameAnnotation": "v0.3.0",
	"include": "v0.4.0", "getComposedResource": "v0.5.0", "getCompositeResource": "v0.5.0",
	"getExtraResources": "v0.11.0", "getCredentialData": "v0.11.0", "getExtraResourcesFromContext": "v0.12.0",
	"getComposedConnectionDetails": "v0.12.3",
}

// kindSince says the same of the special kinds.
var kindSince = map[string]string{"ExtraResources": "v0.6.0", "Context": "v0.7.0", "ClaimConditions": "v0.9.0"}

var specialKind = regexp.MustCompile(`(?m)^\s*kind: *"?(ExtraResources|Context|ClaimConditions)\b`)

func (p *program) read(reading *step.Reading) {
	for _, offset := range slices.Sorted(maps.Keys(p.lookups)) {
		found := p.lookups[offset]
		if len(found.is) > 0 {
			certain := !found.uncertain && !slices.ContainsFunc(found.is, p.mayBeAdded)
			reading.Reads = append(reading.Reads, step.Read{Paths: found.is.paths(), Place: p.place(offset), Certain: certain})
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(p.defaults)) {
		reading.Defaults = append(reading.Defaults, step.Read{Paths: p.defaults[offset].paths(), Place: p.place(offset)})
	}
	p.readCalls(reading)
	reading.ConnectionKeys = append(reading.ConnectionKeys, p.connectionKeys()...)
	for _, r := range slices.Sorted(maps.Keys(p.hints)) {
		own := p.hints[r]
		hint := reading.Hint(r.path())
		hint.Texts = union(hint.Texts, own.Texts)
		hint.Numbers = union(hint.Numbers, own.Numbers)
		hint.Patterns = union(hint.Patterns, own.Patterns)
		hint.Branches = hint.Branches || own.Branches
		hint.Counted = hint.Counted || own.Counted
	}
	reading.Hints.Numbers = union(reading.Hints.Numbers, p.numbers)
	for _, offset := range slices.Sorted(maps.Keys(p.guards)) {
		reading.Hints.AddGuard(p.guards[offset])
	}

	p.readNames(reading)

	for helper, offset := range p.calls {
		if since := helperSince[helper]; since != "" {
			reading.Features = append(reading.Features, step.Feature{Name: helper, Since: since, Place: p.place(offset)})
		}
	}
	for _, match := range specialKind.FindAllStringSubmatchIndex(p.text, -1) {
		kind := p.text[match[2]:match[3]]
		reading.Features = append(reading.Features, step.Feature{Name: "kind " + kind, Since: kindSince[kind], Place: p.place(match[2])})
		reading.WritesContext = reading.WritesContext || kind == "Context"
		if kind == "ExtraResources" {
			reading.Selecting = append(reading.Selecting, p.readsOfDocument(match[2]).paths()...)
		}
	}
}

var (
	// detailsDocument ends where the next document starts.
	detailsDocument = regexp.MustCompile(`(?s)kind: *"?CompositeConnectionDetails\b(.*?)(?:\n\s*---|$)`)
	detailKey       = regexp.MustCompile(`(?m)^[ \t]+"?([\w.-]+)"?:`)
	computedDetails = regexp.MustCompile(`\b(range|include|template|toYaml|toJson)\b|\}\}"?:|data: *\{\s*\w`)
)

// connectionKeys goes by the text, since a key is often printed only once its value is observed.
func (p *program) connectionKeys() []string {
	var keys []string
	for _, document := range detailsDocument.FindAllStringSubmatch(p.text, -1) {
		_, data, _ := strings.Cut(strings.ReplaceAll(document[1], "metadata:", ""), "data:")
		if data == "" || computedDetails.MatchString(document[1]) {
			keys = append(keys, renderer.Any)
			continue
		}
		for _, key := range detailKey.FindAllStringSubmatch(data, -1) {
			if key[1] != "data" { // that of another branch
				keys = append(keys, key[1])
			}
		}
	}
	return keys
}

// readCalls adds the comparisons and the encodings of fields that are taken as they are.
func (p *program) readCalls(reading *step.Reading) {
	for _, offset := range slices.Sorted(maps.Keys(p.compared)) {
		compared := p.compared[offset]
		if compared.computed || len(compared.is) != 1 || p.mayBeAdded(compared.is[0]) {
			continue
		}
		for _, text := range compared.texts {
			reading.Comparisons = append(reading.Comparisons, step.Comparison{Path: compared.is[0].path(), Text: text, Place: p.place(offset)})
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(p.encoded)) {
		if encoded := p.encoded[offset]; !encoded.computed && len(encoded.is) > 0 {
			reading.Encoded = append(reading.Encoded, step.Read{Paths: encoded.is.paths(), Place: p.place(offset)})
		}
	}
}

// mayBeAdded reports whether the template may have written a path into the request itself.
func (p *program) mayBeAdded(r ref) bool {
	return slices.ContainsFunc(p.changed, func(changed ref) bool { return step.Overlap(changed.path(), r.path()) })
}

// readsOfDocument returns what the actions read from an offset to the end of its YAML document.
func (p *program) readsOfDocument(start int) refs {
	document, _, _ := strings.Cut(p.text[start:], "\n---")
	var reads refs
	for _, at := range p.sites {
		if at.offset >= start && at.offset < start+len(document) {
			reads = reads.with(at.reads)
		}
	}
	return reads
}
