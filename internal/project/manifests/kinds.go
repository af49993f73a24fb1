package manifests

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// CRDFolder is the name of a folder of CRDs. One that lies beside or above a Composition is
// searched whole, so the index leaves its files alone.
const CRDFolder = "crds"

const crdGroup = "apiextensions.k8s.io"

// crdFile holds the words that may be the groups and kinds of a file's CRDs.
type crdFile struct{ groups, kinds []string }

var computedKind = regexp.MustCompile(`\b(?:kind|apiVersion):[^\n]*\{\{`)

// addKinds finds the definitions of the kinds that a Composition's text mentions.
func (x *Index) addKinds(s *Sources, composition *Object) {
	text := composition.Text.Data
	anyKind := len(s.DirPaths) > 0 || computedKind.Match(text)
	mentions := func(word string) bool { return word != "" && (anyKind || bytes.Contains(text, []byte(word))) }

	seen := map[schema.GroupKind]bool{}
	nested := filter(x.xrds, func(xrd *Object) bool {
		return mentions(definedKind(xrd).Group) && (mentions(definedKind(xrd).Kind) || mentions(claimKind(xrd).Kind))
	})
	for _, xrd := range nearestFirst(composition.File, nested) {
		if !seen[definedKind(xrd)] {
			seen[definedKind(xrd)] = true
			s.Nested = append(s.Nested, xrd.Ref)
		}
	}

	for _, f := range x.files {
		if !slices.Contains(f.groups, crdGroup) || x.inCRDFolderAbove(f.path, composition.File) {
			continue
		}
		contents := x.crdContents.Get(f.path, func() crdFile { return x.readCRDFile(f.path) })
		if slices.ContainsFunc(contents.groups, mentions) && slices.ContainsFunc(contents.kinds, mentions) {
			s.CRDs = append(s.CRDs, f.path)
		}
	}
	slices.SortStableFunc(s.CRDs, func(a, b string) int { return compareDistance(composition.File, a, b) })
}

func (x *Index) inCRDFolderAbove(path, composition string) bool {
	for dir := filepath.Dir(path); dir != x.root && source.Within(dir, x.root); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == CRDFolder && source.Within(composition, filepath.Dir(dir)) {
			return true
		}
	}
	return false
}

// readCRDFile goes by text, since parsing CRDs is slow. A file that is templated, is of a version
// that no cluster serves, only wraps its CRDs in other objects, or only patches them, gives nothing.
func (x *Index) readCRDFile(path string) crdFile {
	data := read(path)
	templated := x.chartOf(path) != "" && bytes.Contains(data, []byte("{{"))
	if templated || bytes.Contains(data, []byte(crdGroup+"/v1beta1")) || !bytes.Contains(data, []byte("openAPIV3Schema")) {
		return crdFile{}
	}
	if x.patches.files[path] && !holdsWholeCRD(path) {
		return crdFile{}
	}
	return crdFile{groups: yamlfile.WordsAfter(data, "group"), kinds: yamlfile.WordsAfter(data, "kind")}
}

// holdsWholeCRD reports whether a file has a CRD that a cluster could take as it is, unlike a patch.
func holdsWholeCRD(path string) bool {
	objects, _ := ReadFile(path) // one that cannot be read holds none
	return slices.ContainsFunc(objects, func(o *Object) bool {
		spec := o.Field("spec")
		return o.Kind.Group == crdGroup && spec.Text("group") != "" && spec.Text("names", "kind") != "" && len(spec.Items("versions")) > 0
	})
}
