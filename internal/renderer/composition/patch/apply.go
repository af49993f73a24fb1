package patch

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// target is an object that is being patched.
type target struct {
	object step.Object
	trace  trace
	// written is set once a patch has changed it.
	written bool
}

func newTarget(object step.Object, from trace) *target {
	return &target{object: step.CarryObject(object), trace: from}
}

// operand is what a patch read.
type operand struct {
	values []any
	// missing is the path that was not found, or "".
	missing string
	// unknown is set where a value, or its absence, is not known offline, and pending where it comes with a later reconcile.
	unknown, pending bool
}

// apply runs one patch. object and observed are the composed resource's, if it has any.
// It returns the source that is missing, if that is why it did nothing.
func (r *run) apply(p *patch, object *target, observed step.Object) (missing string, problem *renderer.Problem) {
	to := [...]*target{composite: r.desired, composed: object, environment: r.environment}[p.to]
	read, problem := r.read(p, observed)
	if problem != nil {
		return "", problem
	}
	if read.missing == "" {
		problem = r.write(p, read.values, to)
	}
	to.trace.writes = append(to.trace.writes, write{patch: p, applied: read.missing == "" && problem == nil, unknown: read.unknown || read.pending})

	r.response.Waiting = r.response.Waiting || read.pending
	if p.to == environment && read.unknown {
		r.response.Unknown = append(r.response.Unknown, step.Unknown{Path: slices.Concat(step.EnvironmentPath, step.Segments(p.target())), Whole: true})
	}
	if p.to == environment && read.pending {
		r.response.Pending = append(r.response.Pending, step.Segments(p.target()))
	}
	if read.unknown {
		return "", nil
	}
	return read.missing, problem
}

func (r *run) read(p *patch, observed step.Object) (operand, *renderer.Problem) {
	from := [...]step.Object{composite: r.request.Composite, composed: observed, environment: r.environment.object}[p.from]
	// The SDK hands over every number as a double. A write takes the environment through JSON, which gives integers.
	throughJSON := p.from == environment && r.environment.written
	doubles := !r.native && !throughJSON
	var read operand
	for i, path := range p.sources() {
		value, err := xpfieldpath.Pave(from).GetValue(path)
		absent := from == nil || xpfieldpath.IsNotFound(err)
		if p.from == environment && len(r.response.Unknown) > 0 {
			read.unknown = read.unknown || r.response.Doubts(slices.Concat(step.EnvironmentPath, step.Segments(path)), !absent)
		}
		switch {
		case absent:
			read.missing = path
			read.pending = r.comesLater(p.from, path)
			return read, nil
		case err != nil:
			return read, &renderer.Problem{Place: p.sourcePlace(i), Message: "the patch cannot read its source: " + err.Error(), Remedy: "write keys with dots and list items as [0], as in spec.zones[0].name"}
		case doubles:
			value = step.Doubles(value)
		}
		read.values = append(read.values, value)
	}
	return read, nil
}

// comesLater reports whether a field that is absent is one that a later reconcile brings.
func (r *run) comesLater(from side, path string) bool {
	overlaps := func(other []string) bool { return step.Overlap(other, step.Segments(path)) }
	switch from {
	case composed:
		return true
	case environment:
		return slices.ContainsFunc(r.response.Pending, overlaps)
	}
	return (r.native || strings.HasPrefix(path, "status")) && r.request.MayWrite(step.Segments(path))
}

// patches yields each patch with the name of its resource, which is "" for one of the environment.
func (s *Step) patches() iter.Seq2[*patch, string] {
	return func(yield func(*patch, string) bool) {
		for i := range s.Environment.Patches {
			if !yield(&s.Environment.Patches[i], "") {
				return
			}
		}
		for _, entry := range s.Resources {
			for _, p := range entry.expanded {
				if !yield(p, entry.Name) {
					return
				}
			}
		}
	}
}

func (r *run) write(p *patch, values []any, to *target) *renderer.Problem {
	value := values[0]
	if p.combines {
		value = fmt.Sprintf(p.Combine.String.Format, values...)
	}
	for i := range p.Transforms {
		var problem *renderer.Problem
		value, problem = p.Transforms[i].apply(value)
		if problem != nil {
			return problem
		}
	}
	if err := merge(p, value, xpfieldpath.Pave(to.object)); err != nil {
		// The function takes every "no such field" for a source that is missing.
		if xpfieldpath.IsNotFound(err) {
			return nil
		}
		return &renderer.Problem{Place: p.targetPlace(), Message: "the patch cannot write its target: " + err.Error(), Remedy: "use [0] only where the base has a list, and a key only where it has a mapping"}
	}
	to.written = true
	return nil
}

func merge(p *patch, value any, to *xpfieldpath.Paved) error {
	paths := []string{p.target()}
	if !p.combines && strings.Contains(p.target(), "[*]") {
		var err error
		paths, err = to.ExpandWildcards(p.target())
		if err != nil {
			return err
		}
		if len(paths) == 0 {
			return fmt.Errorf("%s matches nothing", p.target())
		}
	}
	for _, path := range paths {
		if err := to.MergeValue(path, step.Carry(value), p.mergeOptions()); err != nil {
			return err
		}
	}
	return nil
}
