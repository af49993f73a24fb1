package engine

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/fieldpath"
	"github.com/cuegate/cuegate/internal/locate"
)

func (m *Module) loadError(err error) *Error {
	return (&rendering{module: m, value: m.value}).cueError(StageLoad, err)
}

// cueError turns CUE's list of errors into one problem for each cause.
func (r *rendering) cueError(stage Stage, err error) *Error {
	var wording []string
	var paths []string
	byPath := map[string][]cueerrors.Error{}
	for _, leaf := range cueerrors.Errors(err) {
		wording = append(wording, leaf.Error())
		path := strings.Join(leaf.Path(), ".")
		if path == "" {
			path = leaf.Position().String()
		}
		if byPath[path] == nil {
			paths = append(paths, path)
		}
		byPath[path] = append(byPath[path], leaf)
	}
	const most = 50
	censor := r.newCensor()
	var problems []Problem
	for i, explained := 0, 0; i < len(paths) && explained < most; i++ {
		path := paths[i]
		// A failed disjunction, such as null | {...}, only repeats the fault inside its branch.
		if slices.ContainsFunc(byPath[path], isDisjunction) && slices.ContainsFunc(paths, func(inner string) bool { return strings.HasPrefix(inner, path+".") }) {
			continue
		}
		explained++
		p := r.explain(r.telling(byPath[path]), censor)
		if !slices.ContainsFunc(problems, func(q Problem) bool { return q.Place == p.Place && stage != StageInput }) {
			problems = append(problems, p)
		}
	}
	// What follows a syntax error in its file is the parser finding its feet.
	if stage == StageLoad && !r.value.Exists() {
		problems = slices.CompactFunc(problems, func(a, b Problem) bool { return a.Place.File == b.Place.File })
	}
	return r.module.newError(stage, strings.Join(wording, "; "), problems...)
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
	p := Problem{Message: censor.message(e, path)}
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
			p.Message, p.Unfit = censor.message(causes[0], path), false
		}
	}
	// A library refuses in hidden fields of its own, which mean nothing to the author.
	if i := slices.IndexFunc(path, func(step fieldpath.Step) bool { return step.Key == refusedField }); i > 0 {
		path = path[:i]
	}
	if len(path) > 0 {
		p.Message = path.String() + ": " + p.Message
	}
	// CUE's first position is the expression that failed, except where a constraint refuses
	// a value: then it is the constraint, and the line to change is the value's.
	format, _ := e.Msg()
	first := locate.Pos(e.Position())
	if m.Owns(first.File) && !strings.HasPrefix(format, "invalid value") && (!m.inSchema(first) || len(p.Path) == 0 || p.Path[0].Key == "input") {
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

	const most = 3
	for _, at := range own {
		sameLine := func(other Place) bool { return other.File == at.File && other.Line == at.Line }
		if len(p.Related) < most && !sameLine(p.Place) && !slices.ContainsFunc(p.Related, sameLine) {
			p.Related = append(p.Related, at)
		}
	}
	return p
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

// inSchema reports whether a place lies within #Spec or #Status.
func (m *Module) inSchema(at Place) bool {
	for _, file := range m.instance.Files {
		for _, decl := range file.Decls {
			field, ok := decl.(*ast.Field)
			if !ok || file.Filename != at.File || at.Line < field.Pos().Line() || at.Line > field.End().Line() {
				continue
			}
			if name, _, _ := ast.LabelName(field.Label); name == "#Spec" || name == "#Status" {
				return true
			}
		}
	}
	return false
}
