package engine

import (
	"path/filepath"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
)

// Vet evaluates the module's package, and every package in the given folders of the module,
// without asking for concrete values.
func (m *Module) Vet(dirs []string, opts Options) []Problem {
	if err := m.value.Validate(); err != nil {
		return m.loadError(err).Problems
	}
	var problems []Problem
	for _, dir := range dirs {
		rel, _ := filepath.Rel(m.dir, dir) // both are absolute
		config := &load.Config{Dir: m.dir, Package: "*", Registry: opts.Registry, ParseFile: parseFile}
		for _, instance := range load.Instances([]string{"./" + filepath.ToSlash(rel)}, config) {
			r := &rendering{module: m}
			var err error
			if instance.Err != nil {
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

// Unevaluated returns the conditions and loops directly in out that could not be evaluated.
// They do not fail the render: what they guard is left out.
func (r *Result) Unevaluated() []Problem {
	out := r.value.LookupPath(outPath)
	if err := out.Err(); err != nil {
		return (&rendering{module: r.module, input: r.input, value: r.value}).cueError(StageResources, err).Problems
	}
	return nil
}
