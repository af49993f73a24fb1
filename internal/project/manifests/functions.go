package manifests

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

// addFunctions finds the Functions that a Composition's steps name.
func (x *Index) addFunctions(s *Sources, composition *Object) {
	declared := nearestByName(composition.File, x.functions)
	complete := true
	for _, step := range composition.Field("spec", "pipeline").Items() {
		name := step.Text("functionRef", "name")
		i := slices.IndexFunc(declared, func(function *Object) bool { return function.Name == name })
		if i < 0 {
			complete = false
		} else if !slices.Contains(s.Functions, declared[i].Ref) {
			s.Functions = append(s.Functions, declared[i].Ref)
		}
	}
	if complete {
		return
	}
	// Another package's dependencies may serve too, but say nothing of what this Composition lacks.
	if len(declared) == 0 && s.Package == nil {
		return
	}
	s.Installed = map[string]string{}
	s.Ranges = map[string]string{}
	s.MoreInstalled = x.functionsUnknown
	for _, meta := range slices.Concat(x.packages, x.projects) {
		for _, dependency := range Dependencies(meta) {
			if dependency.Kind == functionKind.Kind {
				s.Installed[dependency.Name()] = dependency.Package
				s.Ranges[dependency.Name()] = dependency.Version
			}
			s.MoreInstalled = s.MoreInstalled || dependency.Kind == configurationKind.Kind
		}
	}
	for _, function := range declared {
		s.Installed[function.Name] = function.Field("spec").Text("package")
	}
}

// Dependency is an entry of dependsOn in a crossplane.yaml.
type Dependency struct {
	// Kind is Function, Provider or Configuration.
	Kind string
	// Package has no tag. Version is a constraint.
	Package, Version string
	Place            source.Place
}

// Dependencies lists what a crossplane.yaml depends on.
func Dependencies(meta *Object) []Dependency {
	var all []Dependency
	for _, entry := range meta.Field("spec", "dependsOn").Items() {
		d := Dependency{Kind: entry.Text("kind"), Package: entry.Text("package"), Version: entry.Text("version"), Place: meta.Doc.Place(entry.Path)}
		for _, kind := range []string{"Function", "Provider", "Configuration"} {
			if name := entry.Text(strings.ToLower(kind)); name != "" {
				d.Kind, d.Package = kind, name
			}
		}
		all = append(all, d)
	}
	return all
}

var notInLabel = regexp.MustCompile(`[^a-z0-9-]`)

// Name returns the name that Crossplane installs the dependency under: its repository, without
// the registry, as a DNS label.
func (d Dependency) Name() string {
	repository := d.Package
	if host, rest, found := strings.Cut(repository, "/"); found && strings.ContainsAny(host, ".:") {
		repository = rest
	}
	name := strings.NewReplacer("/", "-", ".", "-", ":", "-").Replace(repository)
	name = notInLabel.ReplaceAllString(name, "")
	return strings.Trim(name[:min(len(name), 63)], "-")
}
