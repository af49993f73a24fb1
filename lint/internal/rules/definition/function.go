package definition

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var definitionFunction = &check.Rule{
	ID: "definition/function", Severity: lint.Warning,
	Summary: "A step names a Function that the repository does not install",
	Doc: "functionRef.name is the name of a Function object, and no XR is composed while there is none. A dependency in crossplane.yaml is installed " +
		"under its repository's name, such as crossplane-contrib-function-auto-ready. The rule is silent where the repository installs no Function at all.",
	Remedy: "add a Function of this name, or name one that is installed",
	Hooks:  check.Hooks{Enabled: hasComposition, Files: checkFunctions},
}

func checkFunctions(p *check.Pass) error {
	m := p.Manifests
	if len(m.Installed) == 0 {
		return nil
	}
	reported := map[string]bool{}
	for _, step := range m.CompositionObject.Field("spec", "pipeline").Items() {
		field := step.Get("functionRef", "name")
		name := field.Text()
		if _, installed := m.Installed[name]; installed || reported[name] || name == "" || manifests.IsPlaceholder(name) {
			continue
		}
		reported[name] = true
		at := m.CompositionObject.Doc.Place(field.Path)
		f := lint.Finding{Place: at, Path: field.Path.String(), Message: fmt.Sprintf("step %q calls the Function %q, which the repository does not install", step.Text("step"), name)}
		if meant := meantFunction(name, m.Installed); meant != "" {
			f.Message += fmt.Sprintf("; it installs %q", meant)
			f.Remedy = fmt.Sprintf("write %s, unless the cluster gets a Function of this name in another way", meant)
		} else if m.MoreInstalled {
			continue
		}
		p.Report(f)
	}
	return nil
}

// meantFunction returns the installed Function whose name or package is nearly the name, or "".
func meantFunction(name string, installed map[string]string) string {
	names := slices.Sorted(maps.Keys(installed))
	for _, candidate := range names {
		repository, _, _ := strings.Cut(path.Base(installed[candidate]), ":")
		repository, _, _ = strings.Cut(repository, "@")
		if strings.HasSuffix(name, repository) || strings.HasSuffix(candidate, "-"+name) {
			return candidate
		}
	}
	// Short names, such as function-kcl and function-cue, are alike without being slips.
	if meant := suggest.Slip(name, names); meant != "" || len(name) < 16 {
		return meant
	}
	return suggest.Closest(name, names)
}
