package rules

import (
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/discover"
	"github.com/cuegate/cuegate/lint"
)

var moduleVet = &lint.Rule{
	ID: "module/vet", Severity: lint.Error,
	Summary: "A package of the module holds a contradiction",
	Doc:     "This is `cue vet -c=false ./...`: every package is evaluated, the ones that the transform does not import too.",
	Remedy:  "mend the line",
	Hooks:   lint.Hooks{Module: checkVet},
}

func checkVet(p *lint.Pass) error {
	var dirs []string
	for _, file := range discover.CUEFiles(p.Dir) {
		if dir := filepath.Dir(file); dir != p.Dir && filepath.Base(dir) != "cue.mod" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	task := p.Watch("vetting the module", "", p.Top())
	defer task.Done()
	for _, problem := range p.CUE.Vet(dirs, engine.Options{Registry: p.Registry(task)}) {
		p.Report(problemFinding(problem))
	}
	return nil
}
