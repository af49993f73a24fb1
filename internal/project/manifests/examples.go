package manifests

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/source"
)

// findExamples gives each XR and claim of the tree to the nearest XRD of its kind.
func (x *Index) findExamples() map[*Object][]Example {
	byKind := map[schema.GroupKind][]*Object{}
	var defined []schema.GroupKind
	var groups []string
	for _, xrd := range x.xrds {
		for _, kind := range []schema.GroupKind{definedKind(xrd), claimKind(xrd)} {
			if kind.Kind != "" {
				byKind[kind] = append(byKind[kind], xrd)
				defined = append(defined, kind)
				groups = append(groups, kind.Group)
			}
		}
	}
	slices.Sort(groups)
	examples := map[*Object][]Example{}
	for _, o := range x.objectsOf(slices.Compact(groups)...) {
		if !x.isExample(o) {
			continue
		}
		example := Example{Ref: o.Ref}
		candidates := byKind[o.Kind]
		if len(candidates) == 0 {
			meant, isMisspelt := x.meantKind(o, defined)
			if !isMisspelt {
				continue
			}
			example.MeantKind = meant.Kind
			candidates = byKind[meant]
		}
		owners := equallyNear(o.File, nearestFirst(o.File, candidates))
		example.Tentative = len(owners) > 1 || x.patches.mayComplete(o) || x.belongsToTest(o.File) || x.isOrphans(o, owners[0])
		for _, xrd := range owners {
			examples[xrd] = append(examples[xrd], example)
		}
	}
	return examples
}

// isOrphans reports whether an example lies nearer to a Composition that has no XRD than to this XRD of the same kind.
func (x *Index) isOrphans(example, xrd *Object) bool {
	return slices.ContainsFunc(x.compositions, func(composition *Object) bool {
		isNearer := closeness(example.File, composition.File) > closeness(example.File, xrd.File)
		return isNearer && ComposedKind(composition) == definedKind(xrd) && x.xrdOf(composition) == nil
	})
}

// isExample reports whether an object is one that a user would apply. One with a status and no
// UID is a test's assertion or the output of a render.
func (x *Index) isExample(o *Object) bool {
	if x.chartOf(o.File) != "" && bytes.Contains(o.Text.Data, []byte("{{")) || yttMark.Match(o.Text.Data) {
		return false
	}
	if o.Doc == nil {
		// Its syntax error is reported, unless some tool is still to fill it in.
		return o.Name != "" && !placeholder.Match(o.Text.Data)
	}
	if o.Field("spec", "resourceRefs").Written || o.Field("spec", "crossplane", "resourceRefs").Written {
		return o.Field("metadata", "uid").Written
	}
	_, hasSpec := o.Field("spec").Value.(map[string]any)
	return hasSpec && (o.Name != "" || o.Field("metadata", "generateName").Written)
}

// testWord matches a word in the path of what may be partial, or wrong on purpose.
var testWord = regexp.MustCompile(`(?i)(^|[^a-z])(tests|e2e|asserts?|assertions?|expected|golden|patch(es)?|invalid|bad|broken|negative|fail(s|ing|ure)?|errors?|reject(ed)?|denied|violations?|wrong)([^a-z]|$)|(^|/)(test|testing|chainsaw|kuttl)/`)

func (x *Index) belongsToTest(file string) bool {
	relative, _ := filepath.Rel(x.root, file) // both are absolute
	if testWord.MatchString(filepath.ToSlash(relative)) {
		return true
	}
	return slices.ContainsFunc(x.suites, func(dir string) bool { return source.Within(file, dir) })
}

// suiteGroups are those of tools that test with manifests, which lie beside or below their file.
var suiteGroups = []string{"test.gatekeeper.sh", "cli.kyverno.io", "chainsaw.kyverno.io", "kuttl.dev"}

// findSuites returns the folders of such tests. A file at the root configures the tool, and is no test.
func (x *Index) findSuites() []string {
	var dirs []string
	for _, f := range x.files {
		isSuite := slices.ContainsFunc(f.groups, func(group string) bool { return slices.Contains(suiteGroups, group) })
		if dir := filepath.Dir(f.path); isSuite && dir != x.root {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
