package gotemplate

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// outline is a document's fields, with their offsets in the output.
type outline struct {
	// label is where the field's key or item starts, and value where its value does.
	// end is where the next field starts.
	label, value, end int
	scalar, null      bool
	// block is set for a scalar in which # starts no comment.
	block  bool
	fields map[string]*outline
	items  []*outline
	// shadows is the earlier field of the same key, which is lost.
	shadows *outline
}

func (d *document) parseOutline() *outline {
	var root yaml.Node
	if err := yaml.Unmarshal(d.text(), &root); err != nil || len(root.Content) == 0 {
		return &outline{label: d.firstVisible(), value: d.firstVisible(), end: d.end}
	}
	lines := []int{d.start}
	for line := range bytes.Lines(d.text()) {
		lines = append(lines, lines[len(lines)-1]+len(line))
	}
	offsetOf := func(node *yaml.Node) int {
		offset := lines[min(max(node.Line, 1), len(lines))-1]
		for range node.Column - 1 {
			_, size := utf8.DecodeRune(d.run.output.text[offset:d.end])
			offset += size
		}
		return offset
	}
	return outlineOf(root.Content[0], root.Content[0], d.end, offsetOf)
}

func outlineOf(label, value *yaml.Node, end int, offsetOf func(*yaml.Node) int) *outline {
	o := &outline{label: offsetOf(label), value: offsetOf(value), end: end}
	o.scalar = value.Kind == yaml.ScalarNode
	o.null = o.scalar && value.Value == "" && value.Style == 0
	o.block = value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	endOf := func(next int) int {
		if next < len(value.Content) {
			return offsetOf(value.Content[next])
		}
		return end
	}
	switch value.Kind {
	case yaml.MappingNode:
		o.fields = map[string]*outline{}
		// Of a repeated key, the last one counts.
		for i := 0; i+1 < len(value.Content); i += 2 {
			field := outlineOf(value.Content[i], value.Content[i+1], endOf(i+2), offsetOf)
			field.shadows = o.fields[value.Content[i].Value]
			o.fields[value.Content[i].Value] = field
		}
	case yaml.SequenceNode:
		for i, item := range value.Content {
			o.items = append(o.items, outlineOf(item, item, endOf(i+1), offsetOf))
		}
	}
	return o
}

// find returns the field at a path, or the nearest one around it.
func (o *outline) find(path fieldpath.Path) (nearest *outline, found bool) {
	for _, next := range path {
		child := o.fields[next.Key]
		if next.IsIndex && next.Index < len(o.items) {
			child = o.items[next.Index]
		}
		if child == nil {
			return o, false
		}
		o = child
	}
	return o, true
}

// ownText cuts from a scalar's text what only lies between it and the next field.
func (o *outline) ownText(text []byte) []byte {
	for {
		text = bytes.TrimRight(text, " \t\r\n-")
		lastLine := bytes.LastIndexByte(text, '\n') + 1
		if o.block || lastLine == 0 || !bytes.HasPrefix(bytes.TrimSpace(text[lastLine:]), []byte("#")) {
			return text
		}
		text = text[:lastLine]
	}
}

// Origin returns the text or the action that printed a field.
func (d *document) Origin(path fieldpath.Path) step.Origin {
	r := d.run
	field, found := d.outline().find(path)
	isScalar := found && field.scalar && !field.null
	end := max(field.end, field.label)
	if isScalar {
		end = field.label + len(field.ownText(r.output.text[field.label:end]))
	}
	surveyed := r.survey(field.label, end, !isScalar)
	origin := surveyed.Origin
	origin.Label = r.place(r.output.source(field.label))
	origin.Value = origin.Label

	if found && field.shadows != nil && r.output.isText(field.label) && r.output.isText(field.shadows.label) {
		origin.Shadows = r.place(r.output.source(field.shadows.label))
	}

	_, lineEnd := r.output.lineAround(field.label)
	switch {
	case !found || surveyed.action == nil && !isScalar:
	case surveyed.action == nil:
		origin.Value = r.place(r.output.source(field.value))
	case field.null && surveyed.action.start <= lineEnd:
		origin.Value = r.place(surveyed.action.offset)
	case isScalar || surveyed.action.start <= field.value && !field.null:
		origin.Value = r.place(r.output.source(max(surveyed.action.start, field.value)))
	}
	return origin
}

// NamePlace returns where the resource name is printed.
func (d *document) NamePlace() source.Place { return d.Origin(namePath).Value }

// ReadyPlace returns where the ready annotation is printed, or else the resource name.
func (d *document) ReadyPlace() source.Place {
	if _, has := readyPath.Get(d.object); has {
		return d.Origin(readyPath).Value
	}
	return d.NamePlace()
}

// Check says whether the template may print the ready annotation, now or in another reconcile.
func (d *document) Check() step.Check {
	if !strings.Contains(d.run.text, ReadyAnnotation) {
		return step.NoCheck
	}
	_, has := readyPath.Get(d.object)
	dependsOnCluster := func(read []string) bool {
		return !step.Overlap(read, slices.Concat(step.CompositePath, []string{"metadata"}))
	}
	if has || slices.ContainsFunc(d.Origin(readyPath).Reads, dependsOnCluster) {
		return step.OwnCheck
	}
	return step.NoCheck
}

// survey is what went into a part of the output.
type survey struct {
	step.Origin
	// action is the one that is most to blame for it, or nil.
	action *span
}

// survey looks at the actions and branches between two offsets, and with inclusive at the second too.
func (r *run) survey(start, end int, inclusive bool) survey {
	var result survey
	var reads refs
	blame := 0
	out := r.output
	for i := out.spanAt(start); i < len(out.spans); i++ {
		at := &out.spans[i]
		if at.start > end || at.start == end && !inclusive {
			break
		}
		if at.kind == textSite {
			continue
		}
		reads = reads.with(at.reads)
		if at.kind == actionSite {
			weight := weigh(at, out.text[max(at.start, start):max(min(out.end(i), end), at.start, start)])
			if weight > blame {
				blame = weight
				result.action = at
			}
		}
	}
	result.Unknown = r.doubtsAny(reads)
	result.Spelt = blame < printsPlaceholder && step.Placeholder(string(out.text[start:end])) != ""
	if result.action != nil {
		result.Computed = true
		result.Absent = spell(r.absent(result.action.reads))
		reads = reads.with(result.action.control)
	}
	result.Reads = reads.paths()
	return result
}

// The weights of an action.
const (
	printsNothing = iota + 1
	printsValue
	printsVolatile
	printsPlaceholder
)

// weigh says how likely an action is to be the cause, where something is wrong with the value that it is part of.
func weigh(action *span, printed []byte) int {
	switch {
	case step.Placeholder(string(printed)) != "":
		return printsPlaceholder
	case len(printed) == 0:
		return printsNothing
	case action.reads.has(refTo(step.VolatilePath...)):
		return printsVolatile
	}
	return printsValue
}
