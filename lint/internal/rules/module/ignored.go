package module

import (
	"fmt"
	"path/filepath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

var moduleIgnored = &check.Rule{
	ID: "module/ignored", Severity: lint.Error,
	Summary: "The module loads a file that git ignores",
	Doc: "The file is on this machine only. In every clone the module fails to load or renders something else, and `cuegate publish` leaves the file out. " +
		"A pattern such as `pkg/`, from a Go project's .gitignore, hides the library in cue.mod/pkg.",
	Remedy: "commit the file with `git add --force`, or narrow the pattern",
	Hooks:  check.Hooks{Module: cuerule.Module(checkIgnored)},
}

func checkIgnored(p *cuerule.Pass) error {
	files := p.CUE.Loaded()
	moduleFile := filepath.Join(discover.ModuleRoot(p.Dir), "cue.mod", "module.cue")
	if source.Exists(moduleFile) {
		files = append(files, moduleFile)
	}
	ignored, err := git.Ignored(p.Ctx, files)
	if err != nil && source.Nearest(p.Dir, ".gitignore") != "" {
		p.Report(lint.Finding{
			Severity: lint.Notice, Message: "it was not checked whether git ignores a file of the module: " + err.Error(),
			Remedy: "run cuegate where `git status` works",
		})
	}
	// A module that is ignored as a whole is scratch work, or is generated. No clone has a part of it.
	if len(ignored) == 0 || len(ignored) == len(files) {
		return nil
	}

	root, _ := git.Root(source.Resolve(p.Dir))
	byPattern := map[git.Pattern][]string{}
	var patterns []git.Pattern
	for _, file := range files {
		pattern, isIgnored := ignored[file]
		if !isIgnored {
			continue
		}
		if byPattern[pattern] == nil {
			patterns = append(patterns, pattern)
		}
		byPattern[pattern] = append(byPattern[pattern], file)
	}
	for _, pattern := range patterns {
		p.Report(ignoredFinding(pattern, byPattern[pattern], root, p.Dir))
	}
	return nil
}

func ignoredFinding(pattern git.Pattern, files []string, root, dir string) lint.Finding {
	inRepository := func(path string) string {
		rel, _ := filepath.Rel(root, source.Resolve(path)) // both are absolute
		return filepath.ToSlash(rel)
	}
	what := inRepository(files[0])
	if len(files) > 1 {
		what += fmt.Sprintf(" and %d more", len(files)-1)
	}
	f := lint.Finding{
		Message: fmt.Sprintf("the module loads %s, which the pattern %q keeps out of git, so it does not work in a clone", what, pattern.Text),
		Remedy:  fmt.Sprintf("narrow the pattern, or run `git add --force %s` at the repository's root", inRepository(toAdd(files[0]))),
	}
	// The clone's and the user's own lists are no part of the repository.
	if filepath.Base(pattern.File) == ".gitignore" && source.Within(pattern.File, root) {
		givenRoot, _ := git.Root(dir)
		f.Place = source.Line(filepath.Join(givenRoot, inRepository(pattern.File)), pattern.Line)
	}
	return f
}

// toAdd returns the file, or all of cue.mod/pkg, gen or usr if it lies there. Any other ignored folder may hold secrets.
func toAdd(file string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(filepath.Dir(dir)) == "cue.mod" {
			return dir
		}
	}
	return file
}
