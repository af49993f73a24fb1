package engine

import (
	"errors"
	"path/filepath"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"

	"github.com/cuegate/cuegate/internal/cue/loaded"
)

// Vet evaluates the module's package, and every package in the given folders of the module,
// without asking for concrete values.
func (m *Module) Vet(dirs []string, opts Options) []Problem {
	if err := m.value.Validate(); err != nil {
		return m.loadError(err).Problems
	}
	var problems []Problem
	for _, dir := range dirs {
		if refused := loaded.Survey(dir).Refused; refused != nil {
			problems = append(problems, Problem{Place: refused.Place, Message: refused.Message})
			continue
		}
		rel, _ := filepath.Rel(m.dir, dir) // both are absolute
		config := &load.Config{Dir: m.dir, Package: "*", Registry: opts.Registry}
		for _, instance := range load.Instances([]string{"./" + filepath.ToSlash(rel)}, config) {
			r := &rendering{module: m}
			var err error
			if _, onlyTools := errors.AsType[*load.NoFilesError](instance.Err); onlyTools {
				continue
			} else if instance.Err != nil {
				err = instance.Err
			} else {
				r.value = cuecontext.New().BuildInstance(instance)
				err = r.value.Validate()
			}
			if err != nil {
				problems = append(problems, r.cueError(StageLoad, err).Problems...)
			}
		}
	}
	return problems
}

// ValidateSpec holds a composite's spec to #Spec, with no render. A refusal is an *Error.
func (m *Module) ValidateSpec(spec Object) error {
	path := cue.ParsePath("#Spec")
	if !m.value.LookupPath(path).Exists() {
		return m.plainError(StageLoad, m.top(), nil, "the module declares no #Spec")
	}
	r := &rendering{module: m, input: Input{Spec: spec}, value: m.value}
	given := m.value.Context().Encode(ownSpec(r.input), cue.NilIsAny(false))
	if err := m.value.LookupPath(path).Unify(given).Validate(cue.Concrete(true)); err != nil {
		return r.cueError(StageInput, err)
	}
	return nil
}
