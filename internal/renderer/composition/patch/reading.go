package patch

import (
	"cmp"
	"reflect"
	"slices"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Read adds what the patches read and write, and the values that their transforms tell apart.
func (s *Step) Read(reading *step.Reading) {
	for p, name := range s.patches() {
		s.readPatch(reading, p, name)
	}
	for i := range s.Secret.Patches {
		s.readSources(reading, &s.Secret.Patches[i], "")
	}
	for _, entry := range s.Resources {
		reading.AddKey(entry.Name, requiredSources(entry))
		s.readObserved(reading, entry)
		readOverwrites(reading, entry)
	}
	if s.doc.Map()["writeConnectionSecretToRef"] != nil {
		reading.Features = append(reading.Features, step.Feature{Name: "writeConnectionSecretToRef", Since: "v0.10.0", Place: s.secretPlace()})
	}
}

func requestPath(from side, resource, path string) []string {
	start := [...][]string{
		composite:   step.CompositePath,
		composed:    slices.Concat(step.ObservedPath, []string{resource, "resource"}),
		environment: step.EnvironmentPath,
	}
	return slices.Concat(start[from], step.Segments(path))
}

func (s *Step) readSources(reading *step.Reading, p *patch, resource string) {
	for i, path := range p.sources() {
		reading.Reads = append(reading.Reads, step.Read{Paths: [][]string{requestPath(p.from, resource, path)}, Place: p.sourcePlace(i), Certain: true, Patch: true})
	}
}

func (s *Step) readPatch(reading *step.Reading, p *patch, resource string) {
	s.readSources(reading, p, resource)
	if p.to != environment {
		reading.Writes = append(reading.Writes, p.write(resource))
	} else {
		reading.WritesContext = true
	}
	s.readFormat(reading, p, resource)
	readMatches(reading, p, resource)
	if p.Policy.To != "" && !slices.Contains([]string{"Replace", "MergeObject", "AppendArray"}, p.Policy.To) {
		reading.Features = append(reading.Features, step.Feature{Name: "policy " + p.Policy.To, Since: "v0.5.0", Place: place(p.doc, "policy")})
	}
	for _, t := range p.Transforms {
		if t.Type == "string" && (t.String.Type == "Join" || t.String.Type == "Replace") {
			reading.Features = append(reading.Features, step.Feature{Name: "the string transform " + t.String.Type, Since: "v0.7.0", Place: t.doc.Place(nil)})
		}
		if !p.combines {
			t.hint(reading.Hint(step.Segments(p.From)))
		}
	}
}

// readFormat adds a format whose result is written as it is.
func (s *Step) readFormat(reading *step.Reading, p *patch, resource string) {
	format := step.Format{Place: p.formatPlace(), Doubles: !s.native && p.from != environment}
	switch {
	case format.Place.IsZero():
		return
	case p.combines && len(p.Transforms) == 0:
		format.Text = p.Combine.String.Format
	case !p.combines && len(p.Transforms) == 1:
		format.Text = *p.Transforms[0].String.Format
	default:
		return
	}
	for _, path := range p.sources() {
		format.Values = append(format.Values, requestPath(p.from, resource, path))
	}
	reading.Formats = append(reading.Formats, format)
}

// readMatches adds the literals that a patch's source is matched with.
func readMatches(reading *step.Reading, p *patch, resource string) {
	if p.combines || len(p.Transforms) == 0 || p.Transforms[0].Type != "match" {
		return
	}
	first := p.Transforms[0]
	for i, pattern := range first.Match.Patterns {
		if pattern.Type != "regexp" {
			at := first.doc.Place(fieldpath.New("match", "patterns").Index(i).Key("literal"))
			reading.Comparisons = append(reading.Comparisons, step.Comparison{Path: requestPath(p.from, resource, p.From), Text: *pattern.Literal, Place: at})
		}
	}
}

// requiredSources returns the paths of the request without which a resource is not created.
func requiredSources(entry resource) [][]string {
	var paths [][]string
	for _, p := range entry.expanded {
		if entry.Base == nil || p.to != composed || p.Policy.From != "Required" {
			continue
		}
		for _, path := range p.sources() {
			paths = append(paths, requestPath(p.from, entry.Name, path))
		}
	}
	return paths
}

func readOverwrites(reading *step.Reading, entry resource) {
	for i, earlier := range entry.expanded {
		// A patch set is there to be overridden, and a required source also makes the resource wait.
		isOwn := slices.ContainsFunc(entry.Patches, func(own patch) bool { return own.doc == earlier.doc })
		if !isOwn || earlier.to != composed || earlier.Policy.From == "Required" {
			continue
		}
		for _, later := range entry.expanded[i+1:] {
			if !later.replaces(earlier) {
				continue
			}
			overwrite := step.Overwrite{Resource: entry.Name, Field: earlier.target(), Earlier: earlier.targetPlace(), Later: later.targetPlace()}
			for _, path := range later.sources() {
				overwrite.Sources = append(overwrite.Sources, requestPath(later.from, entry.Name, path))
			}
			reading.Overwrites = append(reading.Overwrites, overwrite)
		}
	}
}

// replaces is false for a mere copy of the other patch, which loses nothing.
func (p *patch) replaces(other *patch) bool {
	mine, myErr := xpfieldpath.Parse(p.target())
	theirs, theirErr := xpfieldpath.Parse(other.target())
	if myErr != nil || theirErr != nil {
		return false
	}
	sameField := p.to == other.to && slices.Equal(mine, theirs)
	return sameField && p.mergeOptions() == nil && !reflect.DeepEqual(p.doc.Value, other.doc.Value)
}

func (p *patch) write(resource string) step.Write {
	write := step.Write{Path: step.Segments(p.target()), Place: p.targetPlace()}
	if p.to == composed {
		write.Resource = resource
	}
	switch {
	case len(p.Transforms) > 0:
		write.IsText = p.Transforms[len(p.Transforms)-1].Type == "string"
	case p.combines:
		write.IsText = true
	default:
		write.Copies = requestPath(p.from, resource, p.From)
	}
	return write
}

func (t *Transform) hint(hint *renderer.Hint) {
	switch t.Type {
	case "map":
		hint.Branches = true
		hint.Texts = append(hint.Texts, keysOf(t.Map)...)
	case "match":
		hint.Branches = true
		for _, pattern := range t.Match.Patterns {
			if pattern.Type == "regexp" {
				hint.Patterns = append(hint.Patterns, *pattern.Regexp)
			} else {
				hint.Texts = append(hint.Texts, *pattern.Literal)
			}
		}
	case "math":
		for _, bound := range []*int64{t.Math.ClampMin, t.Math.ClampMax} {
			if bound != nil {
				hint.Numbers = append(hint.Numbers, float64(*bound))
			}
		}
	case "string":
		if t.String.Type == "Regexp" {
			hint.Patterns = append(hint.Patterns, t.String.Regexp.Match)
		}
	}
}

// readObserved adds the fields that an entry's readiness checks and connection details read.
func (s *Step) readObserved(reading *step.Reading, entry resource) {
	read := func(path string, at source.Place) {
		reading.Reads = append(reading.Reads, step.Read{Paths: [][]string{requestPath(composed, entry.Name, path)}, Place: at, Certain: true, Patch: true})
	}
	for i, check := range entry.ReadinessChecks {
		if slices.Contains(checkFields[check.Type], "fieldPath") {
			read(check.FieldPath, place(item(entry.doc, "readinessChecks", i), "fieldPath"))
		}
		switch check.Type {
		case "MatchString":
			reading.Reads[len(reading.Reads)-1].Equals = check.MatchString
			hint := reading.Hint(step.Segments(check.FieldPath))
			hint.Texts = append(hint.Texts, check.MatchString)
		case "MatchCondition":
			hint := reading.Hint([]string{"type"})
			hint.Texts = append(hint.Texts, check.MatchCondition.Type)
		}
	}
	for i, detail := range entry.ConnectionDetails {
		reading.ConnectionKeys = append(reading.ConnectionKeys, cmp.Or(detail.Name, detail.Key))
		if detail.Type == "FromConnectionSecretKey" {
			path := slices.Concat(step.ObservedPath, []string{entry.Name, "connectionDetails", detail.Key})
			reading.Reads = append(reading.Reads, step.Read{Paths: [][]string{path}, Place: item(entry.doc, "connectionDetails", i).Place(nil), Patch: true})
		}
		if detail.Type == "FromFieldPath" {
			read(detail.FieldPath, place(item(entry.doc, "connectionDetails", i), "fromFieldPath"))
		}
	}
}
