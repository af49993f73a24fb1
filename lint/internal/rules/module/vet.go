package module

import (
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var moduleVet = &check.Rule{
	ID: "module/vet", Severity: lint.Error,
	Summary: "A package of the module fails `cue vet`",
	Doc:     "This is `cue vet -c=false ./...`: every package is evaluated, the ones that the transform does not import too.",
	Hooks:   check.Hooks{Module: cuerule.Module(checkVet)},
}

func checkVet(p *cuerule.Pass) error {
	var dirs []string
	for _, file := range discover.CUEFiles(p.Dir) {
		// As for ./..., a folder whose name starts with _ is no package.
		setAside := strings.Contains(filepath.ToSlash(strings.TrimPrefix(filepath.Dir(file), p.Dir)), "/_")
		if dir := filepath.Dir(file); dir != p.Dir && !setAside && filepath.Base(dir) != "cue.mod" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		} else if dir == p.Dir {
			checkPackageClause(p, file)
		}
	}
	for _, problem := range p.Vet(dirs) {
		p.Report(finding.OfProblem(problem))
	}
	return nil
}

// checkPackageClause finds a part of the module that CUE passes over without a word.
func checkPackageClause(p *cuerule.Pass, path string) {
	if slices.ContainsFunc(p.CUE.Files(), func(file *ast.File) bool { return file.Filename == path }) {
		return
	}
	text, _ := source.ReadText(path)
	file, err := parser.ParseFile(path, text)
	if err != nil || file.PackageName() != "" {
		return
	}
	for _, decl := range file.Decls {
		if field, ok := decl.(*ast.Field); ok {
			if name, _, _ := ast.LabelName(field.Label); slices.Contains([]string{"out", "#API", "#Spec", "#Status"}, name) {
				p.Report(lint.Finding{
					Place: locate.Node(field.Label), Remedy: "start the file with the package clause of the others",
					Message: "this file has no package clause, so CUE leaves it out of the module, and its " + name + " with it",
				})
				return
			}
		}
	}
}
