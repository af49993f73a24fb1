package manifests

import (
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
)

// examplesFolder is the folder beside a crossplane.yaml whose files Crossplane leaves out of the package.
const examplesFolder = "examples"

// packagedKinds are those that Crossplane admits in a Configuration.
var packagedKinds = []schema.GroupKind{
	XRDKind, CompositionKind,
	{Group: XRDKind.Group, Kind: "ManagedResourceActivationPolicy"},
	{Group: operationsGroup, Kind: "Operation"}, {Group: operationsGroup, Kind: "CronOperation"}, {Group: operationsGroup, Kind: "WatchOperation"},
}

const operationsGroup = "ops.crossplane.io"

// Packaged returns the objects that make up the Configuration of a crossplane.yaml: those in and
// below its folder, but for its examples, tests and other packages. Errors are *source.Error.
func (x *Index) Packaged(meta Ref) ([]*Object, error) {
	dir := filepath.Dir(meta.File)
	var objects []*Object
	for _, o := range x.objectsOf(XRDKind.Group, operationsGroup) {
		owner := x.packageOf(o)
		if !slices.Contains(packagedKinds, o.Kind) || owner == nil || *owner != meta || isBesidePackage(o.File, dir) {
			continue
		}
		if x.isTemplated(o) {
			return nil, source.Errorf(o.Place(), "this %s is a template, and a package holds plain YAML; render it first, or exclude it", o.Kind.Kind)
		}
		if o.Err != nil {
			return nil, o.Err
		}
		if i := slices.IndexFunc(objects, func(other *Object) bool { return other.Kind == o.Kind && other.Name == o.Name }); i >= 0 {
			first, _ := filepath.Rel(dir, objects[i].File) // both are absolute
			return nil, source.Errorf(o.Place(), "%s has a %s called %q too, and a package can hold only one; rename one, or exclude it", first, o.Kind.Kind, o.Name)
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// isBesidePackage reports whether a file below a package's folder is one of its examples or tests.
func isBesidePackage(file, dir string) bool {
	return slices.ContainsFunc([]string{examplesFolder, "test", "tests"}, func(name string) bool { return source.Within(file, filepath.Join(dir, name)) })
}

// twinOf returns an earlier Composition of the same name in the same file, or in the same package for another kind.
// Other pairs are often alternatives, of which a cluster gets one.
func (x *Index) twinOf(composition *Object) *Ref {
	for _, other := range x.compositions[:slices.Index(x.compositions, composition)] {
		if other.Name != composition.Name || other.Name == "" {
			continue
		}
		if other.File == composition.File || ComposedKind(other) != ComposedKind(composition) && x.inOnePackage(other, composition) {
			return &other.Ref
		}
	}
	return nil
}

func (x *Index) inOnePackage(a, b *Object) bool {
	first := x.packageOf(a)
	if first == nil || first != x.packageOf(b) {
		return false
	}
	dir := filepath.Dir(first.File)
	return !isBesidePackage(a.File, dir) && !isBesidePackage(b.File, dir)
}
