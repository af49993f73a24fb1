package crds

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// PackageRef names a Crossplane package in a registry.
type PackageRef struct {
	// Package is a whole reference or, with Version, a repository.
	Package string
	// Version is a range, a tag or a digest.
	Version string
	// Place is the line that names it, or that names the package which depends on it.
	Place source.Place
	// Required marks one that the user asked for. It is an error if that cannot be fetched.
	Required bool
}

func (r PackageRef) String() string { return strings.TrimSpace(r.Package + " " + r.Version) }

// PackageSearch is what some packages and their dependencies have to say of a kind.
type PackageSearch struct {
	// Found is nil if none defines the kind.
	Found *Definition
	// Lacking is set if a provider has the kind's group without the kind.
	Lacking *Lack
	// Unfetched lists the packages that could not be looked in, each with its reason.
	Unfetched []*source.Error
}

// maxPackages bounds a search. The largest family of providers has about 200.
const maxPackages = 500

// SearchPackages looks for a kind in packages, and then in what they depend on.
// It fetches no more of them than it must. The error is that of a Required one.
func (l *Library) SearchPackages(ctx context.Context, refs []PackageRef, kind schema.GroupKind) (PackageSearch, error) {
	var search PackageSearch
	queue := likeliestFirst(refs, kind.Group)
	// A cluster has one version of each repository, so the first that names it decides.
	seen := map[string]bool{}
	for ; len(queue) > 0 && len(seen) < maxPackages; queue = queue[1:] {
		ref := queue[0]
		if seen[ref.repository()] && !ref.Required {
			continue
		}
		seen[ref.repository()] = true
		pkg, err := l.fetch(ctx, ref)
		var found *Definition
		if err == nil {
			found, err = l.findInPackage(pkg, kind)
		}
		switch {
		case err != nil && ref.Required:
			return PackageSearch{}, err
		case err != nil:
			search.Unfetched = append(search.Unfetched, &source.Error{Place: ref.Place, Message: err.Error()})
			continue
		case found != nil:
			return PackageSearch{Found: &Definition{CRD: found.CRD, Place: ref.Place, Granted: found.Granted}}, nil
		case pkg.isProvider && search.Lacking == nil:
			search.Lacking = l.lackIn(pkg.dir, pkg.files, ref.String(), kind)
		}
		for _, dependency := range pkg.dependsOn {
			dependency.Place = ref.Place
			queue = append(queue, dependency)
		}
	}
	return search, nil
}

func (r PackageRef) repository() string {
	repository, _, _ := strings.Cut(r.Package, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon]
	}
	return repository
}

// likeliestFirst puts provider-aws-rds first for rds.aws.upbound.io. Required packages keep their order, ahead of all.
func likeliestFirst(refs []PackageRef, group string) []PackageRef {
	labels := strings.Split(group, ".")
	likeness := func(ref PackageRef) int {
		if ref.Required {
			return math.MaxInt
		}
		words := strings.Split(path.Base(ref.repository()), "-")
		return len(slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(labels, word) }))
	}
	refs = slices.Clone(refs)
	slices.SortStableFunc(refs, func(a, b PackageRef) int { return cmp.Compare(likeness(b), likeness(a)) })
	return refs
}

// DependenciesOf lists the providers and configurations in the dependsOn of a crossplane.yaml.
func DependenciesOf(meta *yamlfile.Document) []PackageRef {
	var refs []PackageRef
	for _, entry := range fieldpath.Root(meta.Value).Items("spec", "dependsOn") {
		repository := cmp.Or(entry.Text("provider"), entry.Text("configuration"), entry.Text("package"))
		if repository != "" && entry.Text("kind") != "Function" {
			refs = append(refs, PackageRef{Package: repository, Version: cmp.Or(entry.Text("version"), "*"), Place: meta.Place(entry.Path)})
		}
	}
	return refs
}
