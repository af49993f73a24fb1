package xpkg

import (
	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Declared is a dependency in a module's #Requires.
type Declared struct {
	Dependency
	// Path leads to its entry.
	Path fieldpath.Path
}

// DeclaredIn lists the providers, and then the Configurations, of a #Requires.
func DeclaredIn(requires contract.Requires) []Declared {
	var all []Declared
	add := func(kind, key string, entries []contract.RequiredPackage) {
		for i, entry := range entries {
			dependency := Dependency{Kind: kind, Package: entry.Package, Version: entry.Version}
			all = append(all, Declared{Dependency: dependency, Path: fieldpath.New(key).Index(i)})
		}
	}
	add(KindProvider, "providers", requires.Providers)
	add(KindConfiguration, "configurations", requires.Configurations)
	return all
}
