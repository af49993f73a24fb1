package dependency

import (
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
)

var dependencyInvalid = &check.Rule{
	ID: "dependency/invalid", Severity: lint.Error,
	Summary: "Crossplane could not install a provider or Configuration of #Requires",
	Doc:     "The entries go into the Configuration's dependsOn. With one that Crossplane cannot resolve, the Configuration never becomes healthy.",
	Remedy:  `write the entry as {package: "HOST/PATH", version: ">=v1.0.0"}`,
	Hooks:   check.Hooks{Module: checkEntries},
}

func checkEntries(p *check.Pass) error {
	place := func(at fieldpath.Path) lint.Place { return p.Renderer.Place(renderer.PartRequires, at) }
	listed := map[string]bool{}
	for _, declared := range p.DeclaredPackages() {
		if _, err := xpkg.Repository(declared.Package); err != nil {
			p.Reportf(place(declared.Path.Key("package")), "#Requires: %v", err)
		} else if listed[declared.Package] {
			p.Report(lint.Finding{
				Place:   place(declared.Path.Key("package")),
				Message: "#Requires lists " + declared.Package + " twice, and a cluster has one version of it",
				Remedy:  `keep one entry; its version can join ranges, as in ">=v1.2.0, <v2.0.0"`,
			})
		}
		listed[declared.Package] = true
		if err := xpkg.CheckVersion(declared.Version); err != nil {
			p.Reportf(place(declared.Path.Key("version")), "#Requires: %v", err)
		}
	}
	return nil
}
