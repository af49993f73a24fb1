// Package usage works out which parts of an input can make any difference to a module's output.
//
// It infers types by unification, as CUE itself combines values: every expression has a class, and expressions that
// may be unified share one. The class of an input then has a field for each label that any code could select from it,
// or constrain in it, through any chain of references, lets, helpers and imports. A class is whole if its
// values may be output or given to an operator or a builtin. All uses of a helper that is no top-level
// definition share their classes, and a label that is computed stands for all, so the answer can be too large and is never too small.
package usage

import (
	"cmp"

	"cuelang.org/go/cue/build"
)

// Shape says which parts of a value matter. Beside those, its own keys, length and scalars always may.
type Shape struct {
	// Whole means that every part matters.
	Whole  bool
	fields map[string]*Shape
	any    *Shape
}

// Everything is the shape that leaves nothing out.
var Everything = &Shape{Whole: true}

// Field returns the shape of a struct's field, or nil if nothing looks into it.
func (s *Shape) Field(name string) *Shape {
	if s.Whole {
		return s
	}
	return cmp.Or(s.any, s.fields[name])
}

// Item returns the shape of a list's items, or nil if nothing looks into them.
func (s *Shape) Item() *Shape {
	if s.Whole {
		return s
	}
	return s.any
}

// Path leads from the root of a package through regular fields.
type Path []string

// Question names the values of a package that matter to the one who asks.
type Question struct {
	// Input is the value whose shape is wanted.
	Input Path
	// Opaque are the outputs, and the other inputs, of which the syntax does not tell the shape.
	Opaque []Path
	// Read lists paths that the asker reads itself, from each field of Input.
	Read []Path
}

// Of returns the shape of a package's input. It may have cycles.
func Of(instance *build.Instance, q Question) *Shape {
	w := &walker{packages: map[*build.Instance]*pkg{}}
	root := w.walk(w.pkg(instance))
	if w.gaveUp {
		return Everything
	}
	input := root.at(q.Input)
	for _, path := range q.Opaque {
		w.exported = append(w.exported, root.at(path))
	}
	for _, path := range q.Read {
		w.exported = append(w.exported, input.anyField().at(path))
	}
	for _, c := range w.escaped {
		c.markWhole(withHidden)
	}
	for _, c := range w.exported {
		c.markWhole(regularOnly)
	}
	return input.shape(map[*class]*Shape{})
}

func (c *class) shape(made map[*class]*Shape) *Shape {
	c = c.find()
	if c.whole != notWhole {
		return Everything
	}
	if made[c] != nil {
		return made[c]
	}
	s := &Shape{fields: map[string]*Shape{}}
	made[c] = s
	if c.any != nil {
		s.any = c.any.shape(made)
	}
	for name, field := range c.regular {
		s.fields[name] = field.shape(made)
	}
	return s
}
