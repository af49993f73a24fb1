package composition

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

func (c *Composition) read() *step.Reading {
	all := &step.Reading{}
	c.readInto(all)
	return all
}

func (c *Composition) readInto(all *step.Reading) {
	for _, s := range c.stages {
		if s.step != nil {
			s.step.Read(all)
		}
		if s.real != nil && (s.builtin == nil || s.step == nil) {
			s.real.Read(all)
		}
	}
}

// Reads lists the expressions and the patches that read the request.
func (c *Composition) Reads() []step.Read { return c.reading().Reads }

// Defaults lists the reads that a template replaces where they are false or 0.
func (c *Composition) Defaults() []step.Read { return c.reading().Defaults }

// Comparisons lists the texts that templates and patches compare fields with.
func (c *Composition) Comparisons() []step.Comparison { return c.reading().Comparisons }

// Encoded lists the reads that a template encodes in base64.
func (c *Composition) Encoded() []step.Read { return c.reading().Encoded }

// Formats lists the format strings of the patches.
func (c *Composition) Formats() []step.Format { return c.reading().Formats }

// ConnectionKeys lists the names of the connection details that the steps write. It holds renderer.Any where there may be others.
func (c *Composition) ConnectionKeys() []string {
	keys := slices.Clone(c.reading().ConnectionKeys)
	isOpaque := func(s *stage) bool {
		templates, isTemplate := s.step.(*gotemplate.Step)
		return s.step == nil || s.doc != nil && s.builtin == nil || isTemplate && !templates.IsAtHand()
	}
	if slices.ContainsFunc(c.stages, isOpaque) {
		keys = append(keys, renderer.Any)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MayHaveEnvironment reports whether some step may put an environment into the context.
func (c *Composition) MayHaveEnvironment() bool {
	return c.reading().WritesContext || slices.ContainsFunc(c.stages, func(s *stage) bool { return s.doc != nil && s.builtin == nil })
}

// Writes lists the targets of the patches.
func (c *Composition) Writes() []step.Write { return c.reading().Writes }

// Overwrites lists the pairs of patches to one field.
func (c *Composition) Overwrites() []step.Overwrite { return c.reading().Overwrites }

// mayWrite reports whether a patch sets a field of the XR, or a step of another kind may.
func (c *Composition) mayWrite(path []string) bool {
	for _, s := range c.stages {
		if s.real != nil {
			return true
		}
		switch s.step.(type) {
		case *gotemplate.Step, foreign:
			return true
		}
	}
	return slices.ContainsFunc(c.Writes(), func(write step.Write) bool { return write.Resource == "" && step.Overlap(write.Path, path) })
}

// Schema returns that of the whole XR, or nil.
func (c *Composition) Schema() *extv1.JSONSchemaProps { return c.around.Schema }

// Reading returns what the templates and the patches tell.
func (c *Composition) Reading() renderer.Reading { return reading{composition: c} }

type reading struct {
	renderer.NoReading
	composition *Composition
}

func (r reading) Hints(others ...renderer.Renderer) *renderer.Hints {
	if len(others) == 0 {
		return &r.composition.reading().Hints
	}
	all := r.composition.read()
	for _, other := range others {
		if form, isComposition := other.(*Composition); isComposition {
			form.readInto(all)
		}
	}
	return &all.Hints
}

func (r reading) ResourceKeys() []string {
	return slices.Compact(slices.Sorted(slices.Values(r.composition.reading().Keys)))
}

func (r reading) KeyConditions(key string) ([]string, bool) {
	inputs, isWritten := r.composition.reading().Conditions[key]
	return inputs, isWritten
}

func (r reading) Reads(part renderer.InputPart) []renderer.Read {
	var reads []renderer.Read
	for _, read := range r.composition.Reads() {
		for _, path := range read.Paths {
			if below := belowPart(part, path); len(below) > 0 {
				reads = append(reads, renderer.Read{Path: below, Place: read.Place, Equals: read.Equals})
			}
		}
	}
	return reads
}

// belowPart turns a path of a function's request into one below a part of an Input, or nil.
func belowPart(part renderer.InputPart, path []string) []string {
	switch part {
	case renderer.Environment:
		below, _ := step.Below(path, step.EnvironmentPath...)
		return below
	case renderer.Observed:
		// NAME.resource...
		if below, _ := step.Below(path, step.ObservedPath...); len(below) > 1 && below[1] == "resource" {
			return slices.Concat(below[:1], below[2:])
		}
	case renderer.Status:
		if below, _ := step.Below(path, step.CompositePath...); len(below) > 0 && below[0] == "status" {
			return below[1:]
		}
	case renderer.Metadata:
		if below, _ := step.Below(path, step.CompositePath...); len(below) > 0 && below[0] == "metadata" {
			return below[1:]
		}
	case renderer.Connections:
		// NAME.connectionDetails.KEY
		if below, _ := step.Below(path, step.ObservedPath...); len(below) == 3 && below[1] == "connectionDetails" {
			return []string{below[0], below[2]}
		}
	case renderer.Required:
		// NAME.items[*].resource...
		if below, _ := step.Below(path, step.RequiredPath...); len(below) > 3 {
			return slices.Concat([]string{below[0], renderer.Any}, below[4:])
		}
	}
	return nil
}

func (r reading) SelectsBy(path []string) bool {
	path = slices.Concat(step.CompositePath, path)
	return slices.ContainsFunc(r.composition.reading().Selecting, func(selecting []string) bool { return step.Overlap(selecting, path) })
}
