package patch

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// validator finds what makes the function refuse its input, and completes the input on its way:
// each part gets its document, its defaults and its compiled patterns.
type validator struct {
	native   bool
	problems []renderer.Problem
}

func (v *validator) reportf(at source.Place, format string, args ...any) {
	v.problems = append(v.problems, step.Invalid(at, format, args...))
}

// require reports whether each of the fields is there.
func (v *validator) require(doc *yamlfile.Document, fields ...string) bool {
	for _, field := range fields {
		if doc.Map()[field] == nil {
			v.reportf(place(doc, field), "%s is required here", field)
			return false
		}
	}
	return true
}

// oneOf reports whether a field has one of the allowed values.
func (v *validator) oneOf(doc *yamlfile.Document, field, value string, allowed []string) bool {
	switch {
	case slices.Contains(allowed, value):
		return true
	case value == "":
		v.reportf(place(doc, field), "%s is required here: one of %s", field, strings.Join(allowed, ", "))
	default:
		v.reportf(place(doc, field), "%s is %q, and must be one of %s", field, value, strings.Join(allowed, ", "))
	}
	return false
}

// nativeDefault fills in what Crossplane 1's schema did, and the function does not.
func (v *validator) nativeDefault(field *string, value string) {
	if v.native && *field == "" {
		*field = value
	}
}

func (v *validator) compile(at source.Place, pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		v.reportf(at, "%v", err)
	}
	return compiled
}

func keysOf[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }

func (v *validator) input(doc *yamlfile.Document, in *input) {
	if _, err := time.ParseDuration(in.TTL); in.TTL != "" && err != nil {
		v.reportf(place(doc, "ttl"), "ttl is not a duration, such as 1m")
	}
	if len(in.Resources)+len(in.Environment.Patches) == 0 {
		v.reportf(place(doc, "resources"), "resources or environment.patches are required")
	}
	sets := map[string][]*patch{}
	for i, set := range in.PatchSets {
		setDoc := item(doc, "patchSets", i)
		v.require(setDoc, "name")
		sets[set.Name] = v.patches(setDoc, set.Patches, resourceRoutes, nil)
	}
	v.patches(doc.Child(fieldpath.New("environment")), in.Environment.Patches, environmentRoutes, nil)
	v.patches(doc.Child(fieldpath.New("writeConnectionSecretToRef")), in.Secret.Patches, secretRoutes, nil)
	for i := range in.Resources {
		entry := &in.Resources[i]
		entry.doc = item(doc, "resources", i)
		v.nativeDefault(&entry.Name, fmt.Sprintf("resource-%d", i))
		v.resource(entry)
		entry.expanded = v.patches(entry.doc, entry.Patches, resourceRoutes, sets)
	}
}

func (v *validator) resource(entry *resource) {
	if entry.Name == "" {
		v.reportf(entry.doc.Place(nil), "each entry of resources needs a name")
	}
	if entry.Base != nil {
		v.require(entry.doc.Child(fieldpath.New("base")), "kind")
	}
	for i := range entry.ConnectionDetails {
		v.connectionDetail(item(entry.doc, "connectionDetails", i), &entry.ConnectionDetails[i])
	}
	for i := range entry.ReadinessChecks {
		v.readinessCheck(item(entry.doc, "readinessChecks", i), &entry.ReadinessChecks[i])
	}
}

func (v *validator) connectionDetail(doc *yamlfile.Document, detail *connectionDetail) {
	for _, kind := range []string{"FromValue", "FromConnectionSecretKey", "FromFieldPath"} {
		if doc.Map()[detailFields[kind]] != nil {
			v.nativeDefault(&detail.Type, kind)
		}
	}
	v.nativeDefault(&detail.Name, detail.Key)
	if v.oneOf(doc, "type", detail.Type, keysOf(detailFields)) {
		v.require(doc, detailFields[detail.Type])
	}
	if detail.Name == "" {
		v.reportf(doc.Place(nil), "a connection detail needs a name")
	}
}

func (v *validator) readinessCheck(doc *yamlfile.Document, check *ReadinessCheck) {
	if !v.oneOf(doc, "type", check.Type, keysOf(checkFields)) || !v.require(doc, checkFields[check.Type]...) {
		return
	}
	v.nativeDefault(&check.MatchCondition.Type, "Ready")
	v.nativeDefault(&check.MatchCondition.Status, "True")
	if check.Type == "MatchCondition" && !v.native {
		v.require(doc.Child(fieldpath.New("matchCondition")), "type", "status")
	}
}

// patches checks the patches below a document, and returns them with the sets expanded.
// sets is nil where no set may be named.
func (v *validator) patches(doc *yamlfile.Document, patches []patch, routes map[string]route, sets map[string][]*patch) []*patch {
	types := keysOf(routes)
	if sets != nil {
		types = append(types, setType)
	}
	expanded := []*patch{}
	for i := range patches {
		p := &patches[i]
		p.doc = item(doc, "patches", i)
		p.Type = cmp.Or(p.Type, defaultType)
		p.route = routes[p.Type]
		p.targetSegments, _ = xpfieldpath.Parse(p.target()) // applying the patch reports it
		switch {
		case !v.oneOf(p.doc, "type", p.Type, types):
		case p.Type != setType:
			v.patch(p)
			expanded = append(expanded, p)
		case !v.require(p.doc, "patchSetName"):
		case sets[p.PatchSetName] == nil:
			v.reportf(place(p.doc, "patchSetName"), "there is no patch set %q%s", p.PatchSetName, suggest.DidYouMean(p.PatchSetName, keysOf(sets)))
		default:
			expanded = append(expanded, sets[p.PatchSetName]...)
		}
	}
	return expanded
}

func (v *validator) patch(p *patch) {
	if !p.combines {
		v.require(p.doc, "fromFieldPath")
	} else if v.require(p.doc, "combine", "toFieldPath") {
		v.combine(p.doc.Child(fieldpath.New("combine")), p.Combine)
	}
	policy := p.doc.Child(fieldpath.New("policy"))
	v.oneOf(policy, "toFieldPath", cmp.Or(p.Policy.To, "Replace"), keysOf(mergePolicies))
	v.oneOf(policy, "fromFieldPath", cmp.Or(p.Policy.From, "Optional"), []string{"Optional", "Required"})
	for i := range p.Transforms {
		p.Transforms[i].doc = item(p.doc, "transforms", i)
		v.transform(&p.Transforms[i])
	}
}

func (v *validator) combine(doc *yamlfile.Document, c *combine) {
	if !v.oneOf(doc, "strategy", c.Strategy, []string{"string"}) || !v.require(doc, "string") {
		return
	}
	if len(c.Variables) == 0 {
		v.reportf(place(doc, "variables"), "combine needs at least one variable")
	}
	for i := range c.Variables {
		v.require(item(doc, "variables", i), "fromFieldPath")
	}
}

func (v *validator) transform(t *Transform) {
	if !v.oneOf(t.doc, "type", t.Type, []string{"convert", "map", "match", "math", "string"}) || !v.require(t.doc, t.Type) {
		return
	}
	doc := t.doc.Child(fieldpath.New(t.Type))
	switch t.Type {
	case "math":
		v.nativeDefault(&t.Math.Type, "Multiply")
		fields := map[string]string{"Multiply": "multiply", "ClampMin": "clampMin", "ClampMax": "clampMax"}
		if v.oneOf(doc, "type", t.Math.Type, keysOf(fields)) {
			v.require(doc, fields[t.Math.Type])
		}
	case "map":
		if len(t.Map) == 0 {
			v.reportf(place(t.doc, "map"), "a map transform needs at least one entry")
		}
	case "match":
		v.match(doc, t.Match)
	case "string":
		v.text(doc, t.String)
	case "convert":
		v.oneOf(doc, "toType", t.Convert.ToType, convertTypes)
		v.oneOf(doc, "format", cmp.Or(t.Convert.Format, "none"), convertFormats)
	}
}

func (v *validator) match(doc *yamlfile.Document, m *matchTransform) {
	if len(m.Patterns) == 0 {
		v.reportf(place(doc, "patterns"), "a match transform needs at least one pattern")
	}
	for i := range m.Patterns {
		pattern := &m.Patterns[i]
		patternDoc := item(doc, "patterns", i)
		v.nativeDefault(&pattern.Type, "literal")
		// The function lets a pattern with no type pass here, and fails once it comes to it.
		kind := cmp.Or(pattern.Type, "literal")
		if v.oneOf(patternDoc, "type", kind, []string{"literal", "regexp"}) && v.require(patternDoc, kind) && kind == "regexp" {
			pattern.compiled = v.compile(place(patternDoc, "regexp"), *pattern.Regexp)
		}
	}
}

func (v *validator) text(doc *yamlfile.Document, s *stringTransform) {
	v.nativeDefault(&s.Type, "Format")
	if !v.oneOf(doc, "type", s.Type, keysOf(stringFields)) || !v.require(doc, stringFields[s.Type]) {
		return
	}
	switch {
	case s.Type == "Regexp" && s.Regexp.Match == "":
		v.reportf(place(doc, "regexp"), "regexp.match is required")
	case s.Type == "Regexp":
		s.compiled = v.compile(place(doc, "regexp", "match"), s.Regexp.Match)
	case s.Type == "Replace" && s.Replace.Search == "":
		v.reportf(place(doc, "replace"), "replace.search is required")
	}
}
