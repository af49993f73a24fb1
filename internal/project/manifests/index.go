// Package manifests finds the XRDs and Compositions in a tree's YAML, and what belongs to each.
//
// A tree is indexed once. The result for each API is a Sources: plain data that names the few
// files which loading it needs, so that the check of one API never walks the tree.
package manifests

import (
	"cmp"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Index holds the objects of a tree that have to do with Crossplane APIs.
type Index struct {
	root    string
	files   []file
	patches patches
	suites  []string

	// The lists are in the order of their files' names.
	compositions, xrds, functions, environments, packages, projects []*Object
	// templated are XRDs and Compositions that another tool has to render first.
	templated []*Object
	// strays are Crossplane's other objects that cannot be parsed, and those of a kind that it does not have.
	strays []*Object
	// functionsUnknown is set where the tree may install Functions whose names cannot be read.
	functionsUnknown bool

	parsed      memo.Map[string, []*Object]
	crdContents memo.Map[string, crdFile]
	examples    func() map[*Object][]Example
}

// New indexes the tree at an absolute folder. Files that are named too are read even where
// the filter would leave them out.
func New(root string, skip Filter, named ...string) *Index {
	x := &Index{root: root, files: scan(root, skip)}
	for _, path := range named {
		x.addUnscanned(path, skip)
	}
	x.examples = sync.OnceValue(x.findExamples)
	if !slices.ContainsFunc(x.files, mentionsAPI) {
		return x
	}
	x.patches = readPatches(x.files)
	x.suites = x.findSuites()
	groups := append(slices.Collect(maps.Keys(CrossplaneKinds)), upboundProjectKind.Group, projectKind.Group)
	for _, o := range x.objectsOf(groups...) {
		x.add(o)
		if x.isStray(o) {
			x.strays = append(x.strays, o)
		}
	}
	return x
}

// addUnscanned adds a file or folder that was asked for, and lies where the scan does not go.
func (x *Index) addUnscanned(path string, skip Filter) {
	hidden := false
	for above := path; above != x.root && source.Within(above, x.root); above = filepath.Dir(above) {
		hidden = hidden || skip(above, above != path || !IsManifest(path))
	}
	if !hidden {
		return
	}
	if IsManifest(path) {
		path = filepath.Dir(path)
	}
	for _, f := range scan(path, skip) {
		if !slices.ContainsFunc(x.files, func(known file) bool { return known.path == f.path }) {
			x.files = append(x.files, f)
		}
	}
}

// objectsOf parses the files that mention one of the API groups. Patches are not whole objects.
func (x *Index) objectsOf(groups ...string) []*Object {
	var objects []*Object
	for _, f := range x.files {
		mentions := slices.ContainsFunc(f.groups, func(group string) bool { return slices.Contains(groups, group) })
		if !mentions || x.patches.files[f.path] {
			continue
		}
		objects = append(objects, x.parsed.Get(f.path, func() []*Object {
			found, _ := ReadFile(f.path) // the scan has just read it
			return found
		})...)
	}
	return objects
}

func (x *Index) add(o *Object) {
	switch o.Kind {
	case CompositionKind, XRDKind:
		x.addDefinition(o)
	case functionKind:
		if o.Doc == nil || IsPlaceholder(o.Name) {
			x.functionsUnknown = true
		} else if o.Field("spec", "package").Written {
			x.functions = append(x.functions, o)
		}
	case configurationKind:
		x.functionsUnknown = true
	case projectKind, upboundProjectKind:
		// A project builds Functions of its own, under names that no file has.
		x.functionsUnknown = true
		if o.Doc != nil {
			x.projects = append(x.projects, o)
		}
	case environmentConfigKind:
		if o.Doc != nil && !x.isTemplated(o) {
			x.environments = append(x.environments, o)
		}
	case PackageKind:
		if o.Doc != nil {
			x.packages = append(x.packages, o)
		}
	}
}

// isStray reports whether an object is Crossplane's, is part of no API, and would be rejected as it is written.
func (x *Index) isStray(o *Object) bool {
	if CrossplaneKinds[o.Kind.Group] == nil || o.Kind == CompositionKind || o.Kind == XRDKind {
		return false
	}
	if o.Doc != nil && !o.hasUnknownKind() {
		return false
	}
	isUnfinished := x.isTemplated(o) || IsPlaceholder(o.Kind.Kind) || o.Doc == nil && placeholder.Match(o.Text.Data)
	return !isUnfinished && !x.belongsToTest(o.File)
}

func (x *Index) addDefinition(o *Object) {
	switch {
	case x.isTemplated(o):
		x.templated = append(x.templated, o)
	case o.Doc != nil && isFragment(o):
	case o.Kind == CompositionKind:
		x.compositions = append(x.compositions, o)
	default:
		x.xrds = append(x.xrds, o)
	}
}

// isFragment tells a test's assertion, or a patch that no kustomization names, from a whole object.
func isFragment(o *Object) bool {
	if o.Kind == XRDKind {
		return !o.Field("spec", "group").Written && !o.Field("spec", "names").Written
	}
	hasSteps := o.Field("spec", "pipeline").Written || o.Field("spec", "resources").Written
	return !o.Field("spec", "compositeTypeRef").Written && !hasSteps
}

// closeness counts the folders that the paths of two files share from the root.
func closeness(a, b string) int {
	if a == b {
		return math.MaxInt
	}
	separator := string(filepath.Separator)
	first := strings.Split(filepath.Dir(a), separator)
	second := strings.Split(filepath.Dir(b), separator)
	shared := 0
	for shared < min(len(first), len(second)) && first[shared] == second[shared] {
		shared++
	}
	return shared
}

// compareDistance orders two files by how near they are to a third: by the folders that they
// share with it, and then by how little deeper they lie.
func compareDistance(from, a, b string) int {
	depth := func(path string) int { return strings.Count(path, string(filepath.Separator)) }
	return cmp.Or(cmp.Compare(closeness(from, b), closeness(from, a)), depth(a)-depth(b))
}

// nearestFirst returns the objects in the order of their distance from a file.
func nearestFirst(from string, objects []*Object) []*Object {
	objects = slices.Clone(objects)
	slices.SortStableFunc(objects, func(a, b *Object) int { return compareDistance(from, a.File, b.File) })
	return objects
}

// nearestByName keeps, of the objects with one name, the one that is nearest to a file.
func nearestByName(from string, objects []*Object) []*Object {
	seen := map[string]bool{}
	var kept []*Object
	for _, o := range nearestFirst(from, objects) {
		if !seen[o.Name] {
			seen[o.Name] = true
			kept = append(kept, o)
		}
	}
	return kept
}

func filter(objects []*Object, keep func(*Object) bool) []*Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return !keep(o) })
}
