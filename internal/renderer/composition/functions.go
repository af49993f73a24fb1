package composition

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/autoready"
	"github.com/cuegate/cuegate/internal/renderer/composition/environment"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// identity says how a function is recognised.
type identity struct {
	// name is the last part of its package's repository, and group the API group of its input.
	name, group string
}

// builtin is a function that is evaluated in process.
type builtin struct {
	identity
	// version is the release whose behaviour it has.
	version string
	// strictSince is the first release that refuses unknown fields in its input, or "".
	strictSince string
	build       func(input *yamlfile.Document, around Surroundings, pinned string) (step.Step, []renderer.Problem)
}

var builtins = []*builtin{
	{identity{"function-go-templating", "gotemplating.fn.crossplane.io"}, gotemplate.Version, "v0.5.0",
		func(input *yamlfile.Document, around Surroundings, _ string) (step.Step, []renderer.Problem) {
			return gotemplate.New(input, around.Root)
		}},
	{identity{"function-patch-and-transform", "pt.fn.crossplane.io"}, patch.Version, "v0.4.0",
		func(input *yamlfile.Document, _ Surroundings, _ string) (step.Step, []renderer.Problem) {
			return patch.New(input)
		}},
	{identity{"function-environment-configs", "environmentconfigs.fn.crossplane.io"}, environment.Version, "",
		func(input *yamlfile.Document, _ Surroundings, _ string) (step.Step, []renderer.Problem) {
			return environment.New(input)
		}},
	{identity{"function-auto-ready", "autoready.fn.crossplane.io"}, autoready.Version, "v0.7.0",
		func(input *yamlfile.Document, _ Surroundings, pinned string) (step.Step, []renderer.Problem) {
			ready, problems := autoready.New(input)
			if ready != nil {
				ready.ConditionOnly = isBefore(pinned, autoready.HealthChecksSince)
			}
			return ready, problems
		}},
}

// is reports whether a step uses the function: by its input, else by its package, else by its name.
func (id identity) is(s *stage, installed Function) bool {
	group, _, _ := strings.Cut(fieldpath.Text(s.doc.Value, "input", "apiVersion"), "/")
	repository, _ := splitPackage(installed.Package)
	switch {
	case group == id.group:
		return true
	case slices.ContainsFunc(builtins, func(other *builtin) bool { return other.group == group }):
		return false
	case repository != "":
		return strings.HasSuffix(repository, id.name)
	}
	return strings.HasSuffix(s.Function, strings.TrimPrefix(id.name, "function-"))
}

// splitPackage returns the repository of an image's reference, and its tag if it has one.
func splitPackage(reference string) (repository, tag string) {
	reference, _, _ = strings.Cut(reference, "@")
	colon := strings.LastIndex(reference, ":")
	if colon <= strings.LastIndex(reference, "/") {
		return reference, ""
	}
	return reference[:colon], reference[colon+1:]
}

// isBefore reports whether a tag is a version, and an earlier one than a release.
func isBefore(tag, release string) bool {
	return semver.IsValid(tag) && semver.Compare(tag, release) < 0
}

// pinned returns the version that a step's Function is installed at, or "". A fork's numbers are its own.
func (c *Composition) pinned(s *stage) string {
	repository, tag := splitPackage(c.around.Functions[s.Function].Package)
	if s.builtin == nil || !strings.HasSuffix(repository, "crossplane-contrib/"+s.builtin.name) {
		return ""
	}
	return tag
}

// bind gives a stage its step.
func (c *Composition) bind(s *stage) {
	installed := c.around.Functions[s.Function]
	for _, candidate := range builtins {
		if !candidate.is(s, installed) || c.isFork(s, candidate) {
			continue
		}
		s.builtin = candidate
		s.Runs = true
		problems := c.build(s)
		// The real function has the last word on its input.
		if !c.bindReal(s) {
			c.problems = append(c.problems, problems...)
		}
		return
	}
	s.step = c.newForeign(s)
	s.Runs = c.bindReal(s)
}

// build reads the input of a function that runs in process.
func (c *Composition) build(s *stage) []renderer.Problem {
	input := s.doc.Child(fieldpath.New("input"))
	built, problems := s.builtin.build(input, c.around, c.pinned(s))
	if len(problems) > 0 && isBefore(c.pinned(s), s.builtin.strictSince) {
		input.Value = step.Carry(input.Value)
		for _, problem := range problems {
			if problem.Code == renderer.MisspeltKey {
				last := len(problem.Path) - 1
				parent, _ := problem.Path[:last].Get(input.Value)
				delete(parent.(renderer.Object), problem.Path[last].Key)
				s.ignored = append(s.ignored, step.Feature{Name: problem.Path[last].Key, Since: s.builtin.strictSince, Place: problem.Place})
			}
		}
		built, problems = s.builtin.build(input, c.around, c.pinned(s))
	}
	if len(problems) == 0 {
		s.step = built
	}
	return problems
}

// Difference is a use of something that a function's pinned version lacks, or does otherwise.
type Difference struct {
	step.Feature
	Function Function
	// Ignored is set where the feature is an unknown field, which is refused since that version.
	Ignored bool
	// Checked is the version whose behaviour was checked.
	Pinned, Checked string
}

// Differences lists what the steps use that is newer than the version of their Function.
func (c *Composition) Differences() []Difference {
	var differences []Difference
	for _, s := range c.stages {
		if s.step == nil || s.real != nil || c.pinned(s) == "" {
			continue
		}
		var reading step.Reading
		s.step.Read(&reading)
		slices.SortStableFunc(reading.Features, func(a, b step.Feature) int { return cmp.Compare(a.Place.Line, b.Place.Line) })
		seen := map[string]bool{}
		for i, feature := range slices.Concat(s.ignored, reading.Features) {
			if isBefore(c.pinned(s), feature.Since) && !seen[feature.Name] {
				seen[feature.Name] = true
				differences = append(differences, Difference{
					Feature: feature, Function: c.around.Functions[s.Function], Ignored: i < len(s.ignored), Pinned: c.pinned(s), Checked: s.builtin.version,
				})
			}
		}
	}
	return differences
}
