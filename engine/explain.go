package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

func (m *Module) loadError(err error) *Error {
	failure := (&rendering{module: m, value: m.value}).cueError(StageLoad, err)
	if mixed, ok := errors.AsType[*load.MultiplePackageError](err); ok {
		failure.Problems[0].Place = source.Line(filepath.Join(m.dir, filepath.Base(mixed.Files[len(mixed.Files)-1])), 1)
	}
	return failure
}

// cueError turns CUE's list of errors into one problem for each cause.
func (r *rendering) cueError(stage Stage, err error) *Error {
	var paths []string
	byPath := map[string][]cueerrors.Error{}
	for _, leaf := range cueerrors.Errors(err) {
		path := strings.Join(leaf.Path(), ".")
		if path == "" {
			path = leaf.Position().String()
		}
		if byPath[path] == nil {
			paths = append(paths, path)
		}
		byPath[path] = append(byPath[path], leaf)
	}
	const maxExplained = 50
	censor := r.module.newCensor(r.input)
	var problems []Problem
	for i, explained := 0, 0; i < len(paths) && explained < maxExplained; i++ {
		path := paths[i]
		// A failed disjunction, such as null | {...}, only repeats the fault inside its branch.
		if slices.ContainsFunc(byPath[path], isDisjunction) && slices.ContainsFunc(paths, func(inner string) bool { return strings.HasPrefix(inner, path+".") }) {
			continue
		}
		explained++
		p := r.explain(r.telling(byPath[path]), censor)
		if !slices.ContainsFunc(problems, func(q Problem) bool { return source.SameLine(q.Place, p.Place) && stage != StageInput }) {
			problems = append(problems, p)
		}
	}
	// What follows a syntax error in its file is the parser finding its feet.
	if stage == StageLoad && !r.value.Exists() {
		problems = slices.CompactFunc(problems, func(a, b Problem) bool { return a.Place.File == b.Place.File })
	}
	return &Error{Stage: stage, Problems: problems, Root: r.module.root, Original: func() string { return wording(stage, err) }}
}

func isDisjunction(e cueerrors.Error) bool {
	format, _ := e.Msg()
	return strings.Contains(format, "empty disjunction")
}

// telling picks the most useful of the errors at one path. A failed disjunction has a
// heading and an error for each branch, of which the default's says least.
func (r *rendering) telling(leaves []cueerrors.Error) cueerrors.Error {
	rank := func(e cueerrors.Error) int {
		switch format, _ := e.Msg(); {
		case r.module.refusals()[locate.Pos(e.Position())].exists:
			return 4
		case isDisjunction(e):
			return 0
		case strings.Contains(format, "mismatched types"):
			return 2
		case strings.HasPrefix(format, "conflicting values"):
			return 1
		}
		return 3
	}
	return slices.MaxFunc(leaves, func(a, b cueerrors.Error) int { return rank(a) - rank(b) })
}

func (r *rendering) explain(e cueerrors.Error, censor *censor) Problem {
	m := r.module
	path := locate.ErrorPath(e)
	p := Problem{Message: r.message(e, path, censor)}
	if len(path) > 0 && path[0].Key == "out" {
		p.Path = path[1:]
	}

	var own []Place
	var call refusal
	for _, pos := range append([]token.Pos{e.Position()}, cueerrors.Positions(e)...) {
		at := locate.Pos(pos)
		if !call.exists {
			call = m.refusals()[at]
		}
		if m.Owns(at.File) {
			own = append(own, at)
		}
	}
	p.Deliberate, p.Unfit = call.exists && !call.constraint, call.constraint
	// A constraint's sentence also replaces the error of a value that could not be computed at all.
	if call.constraint {
		if causes := cueerrors.Errors(m.locator.Fault(r.value, path)); len(causes) > 0 && !m.refusals()[locate.Pos(causes[0].Position())].exists {
			p.Message = r.message(causes[0], path, censor)
			p.Unfit = false
		}
	}
	// A library refuses in hidden fields of its own, which mean nothing to the author.
	if i := slices.IndexFunc(path, func(step fieldpath.Step) bool { return step.Key == refusedField }); i > 0 {
		path = path[:i]
	}
	p.Code, p.Field = classify(p.Message)
	p.Mistyped = mistyped.MatchString(p.Message)
	p.Detail = p.Message
	// Before there is a value, the path is that of a package.
	if len(path) > 0 && (r.value.Exists() || !strings.Contains(path[0].Key, "/")) {
		p.Message = censor.path(path).String() + ": " + p.Message
	}
	// CUE's first position is the expression that failed, except where a constraint refuses
	// a value: then it is the constraint, and the line to change is the value's.
	origin := m.origin(e)
	format, _ := origin.Msg()
	first := locate.Pos(origin.Position())
	refusesValue := strings.HasPrefix(format, "invalid value")
	aboutInput := len(p.Path) == 0 || p.Path[0].Key == "input"
	if m.Owns(first.File) && !refusesValue && (aboutInput || !m.inSchema(first)) {
		p.Place = first
	} else if call.borrows && len(own) > 0 {
		p.Place = own[len(own)-1]
	} else if spot := r.findFailed(path); len(path) > 0 && (spot.Exact || len(own) == 0 || m.inSchema(own[0])) {
		p.Place = spot.Value()
	}
	if len(own) > 0 {
		p.Place = p.Place.Or(own[0])
	}
	p.Place = p.Place.Or(m.top())
	if strings.HasPrefix(format, "incomplete value") || strings.HasPrefix(format, "field is required") {
		own = append(own, p.Place)
		p.Place = r.instanceOf(path, p.Place)
	}

	const maxRelated = 3
	for _, at := range own {
		known := func(other Place) bool { return source.SameLine(other, at) }
		if len(p.Related) < maxRelated && !known(p.Place) && !slices.ContainsFunc(p.Related, known) {
			p.Related = append(p.Related, at)
		}
	}
	return r.placeOnCall(p, path, origin)
}

func (r *rendering) findFailed(path Path) locate.Spot {
	spot := r.module.locator.Find(r.value, path)
	if !spot.Exact && r.value.Exists() {
		if inLet := locate.InLet(r.module.instance.Files, path); inLet.Depth > spot.Depth {
			return inLet
		}
	}
	return spot
}

// origin returns the innermost of the author's expressions that an error has passed through.
// An interpolation or a call only passes on the fault of what is put into it.
func (m *Module) origin(e cueerrors.Error) cueerrors.Error {
	origin := e
	for err := errors.Unwrap(e); err != nil; err = errors.Unwrap(err) {
		inner, ok := err.(cueerrors.Error) //nolint:errorlint // each link of the chain has its own place
		if ok && m.Owns(inner.Position().Filename()) && !m.inSchema(locate.Pos(inner.Position())) {
			origin = inner
		}
	}
	return origin
}

// instanceOf places a field that a definition declares, and nothing sets, where the
// definition is used: a type is right in a definition, and the value is missing there.
func (r *rendering) instanceOf(path Path, declared Place) Place {
	m := r.module
	if len(path) < 2 || path[0].Key != "out" || path[1].Key == "input" || m.definitionAt(declared) == "" {
		return declared
	}
	shortest := 3
	if path[1].Key == "status" {
		shortest = 2
	}
	for n := len(path) - 1; n >= shortest; n-- {
		if at := m.locator.Find(r.value, path[:n]).Label(); !at.IsZero() && m.definitionAt(at) == "" {
			return at
		}
	}
	return declared
}

// inSchema reports whether a place lies within #Spec or #Status.
func (m *Module) inSchema(at Place) bool {
	name := m.definitionAt(at)
	return name == "#Spec" || name == "#Status"
}

// definitionAt returns the name of the package's top-level definition around a place, or "".
func (m *Module) definitionAt(at Place) string {
	for _, file := range m.instance.Files {
		for _, decl := range file.Decls {
			field, ok := decl.(*ast.Field)
			if !ok || file.Filename != at.File || at.Line < field.Pos().Line() || at.Line > field.End().Line() {
				continue
			}
			if name, _, _ := ast.LabelName(field.Label); strings.HasPrefix(strings.TrimPrefix(name, "_"), "#") {
				return name
			}
		}
	}
	return ""
}
