package manifests

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// API is one thing to check: a Composition, an XRD that has none, another of Crossplane's
// objects that a cluster would reject, or a set of templated files.
type API struct {
	// File and Name are the Composition's, or else the XRD's.
	File, Name string
	Sources
}

// cueInputGroup is that of a step which runs a CUE module. The module is checked in its own form.
const cueInputGroup = "cuefn.meigma.io"

// APIs lists what the tree holds to check.
func (x *Index) APIs() []API {
	var apis []API
	composed := map[*Object]bool{}
	for _, composition := range x.compositions {
		xrd := x.xrdOf(composition)
		composed[xrd] = true
		if !runsCUE(composition) {
			apis = append(apis, API{File: composition.File, Name: composition.Name, Sources: x.sourcesOf(composition, xrd)})
		}
	}
	for _, xrd := range x.xrds {
		if !composed[xrd] {
			sources := Sources{Root: x.root, Kind: definedKind(xrd), Package: x.packageOf(xrd)}
			x.addXRD(&sources, xrd)
			apis = append(apis, API{File: xrd.File, Name: xrd.Name, Sources: sources})
		}
	}
	for _, stray := range x.strays {
		apis = append(apis, API{File: stray.File, Name: stray.Name, Sources: Sources{Root: x.root, Stray: &stray.Ref}})
	}
	return append(apis, x.templatedAPIs()...)
}

// SourcesOf returns what a Composition is loaded from, even one that APIs leaves out.
func (x *Index) SourcesOf(ref Ref) Sources {
	for _, composition := range x.compositions {
		if composition.Ref == ref {
			return x.sourcesOf(composition, x.xrdOf(composition))
		}
	}
	return Sources{Root: x.root, Composition: &ref}
}

func runsCUE(composition *Object) bool {
	return slices.ContainsFunc(composition.Field("spec", "pipeline").Items(), func(step fieldpath.Field) bool {
		return strings.HasPrefix(step.Text("input", "apiVersion"), cueInputGroup+"/")
	})
}

// templatedAPIs has one entry for each Helm chart, and one for all other templated files.
func (x *Index) templatedAPIs() []API {
	var apis []API
	for _, o := range x.templated {
		chart := x.chartOf(o.File)
		i := slices.IndexFunc(apis, func(api API) bool { return api.Chart == chart })
		if i < 0 {
			i = len(apis)
			apis = append(apis, API{File: o.File, Name: filepath.Base(cmp.Or(chart, o.File)), Sources: Sources{Root: x.root, Chart: chart}})
		}
		if !slices.Contains(apis[i].Templated, o.File) {
			apis[i].Templated = append(apis[i].Templated, o.File)
		}
	}
	return apis
}

func (x *Index) sourcesOf(composition, xrd *Object) Sources {
	s := Sources{Root: x.root, Kind: ComposedKind(composition), Composition: &composition.Ref, Package: x.packageOf(composition)}
	s.Version = path.Base(composition.Field("spec", "compositeTypeRef").Text("apiVersion"))
	s.DirPaths = dirPaths(composition)
	if xrd != nil {
		x.addXRD(&s, xrd)
		s.Choices = x.choices(definedKind(xrd))
	} else if meant := x.meantBy(composition); meant != nil {
		s.Meant = &meant.Ref
	}
	s.Twin = x.twinOf(composition)
	x.addFunctions(&s, composition)
	x.addKinds(&s, composition)
	if bytes.Contains(bytes.ToLower(composition.Text.Data), []byte("environment")) || len(s.DirPaths) > 0 {
		s.Environments = refs(nearestByName(composition.File, x.environments))
	}
	for _, other := range x.compositions {
		if other != composition && filepath.Dir(other.File) == filepath.Dir(composition.File) {
			s.Neighbours = append(s.Neighbours, ComposedKind(other).Kind)
			if otherXRD := x.xrdOf(other); otherXRD != nil && claimKind(otherXRD).Kind != "" {
				s.Neighbours = append(s.Neighbours, claimKind(otherXRD).Kind)
			}
		}
	}
	slices.Sort(s.Neighbours)
	s.Neighbours = slices.Compact(s.Neighbours)
	return s
}

func (x *Index) addXRD(s *Sources, xrd *Object) {
	s.XRD = &xrd.Ref
	s.Examples = x.examples()[xrd]
}

// ComposedKind returns the kind that a Composition is for.
func ComposedKind(composition *Object) schema.GroupKind {
	typeRef := composition.Field("spec", "compositeTypeRef")
	return kindOf(typeRef.Text("apiVersion"), typeRef.Text("kind"))
}

func definedKind(xrd *Object) schema.GroupKind {
	return schema.GroupKind{Group: xrd.Field("spec").Text("group"), Kind: xrd.Field("spec").Text("names", "kind")}
}

func claimKind(xrd *Object) schema.GroupKind {
	return schema.GroupKind{Group: xrd.Field("spec").Text("group"), Kind: xrd.Field("spec").Text("claimNames", "kind")}
}

// Defines reports whether the object is the XRD of a kind, which may be its claim's.
func (o *Object) Defines(kind schema.GroupKind) bool {
	return o.Kind == XRDKind && (definedKind(o) == kind || claimKind(o) == kind)
}

func hasVersion(xrd *Object, apiVersion string) bool {
	return slices.ContainsFunc(xrd.Field("spec", "versions").Items(), func(version fieldpath.Field) bool {
		return strings.HasSuffix(apiVersion, "/"+version.Text("name"))
	})
}

// xrdOf returns the nearest XRD of a Composition's kind, or nil. Two XRDs of one name are
// usually for different clusters. Of equally near ones, one with the right version wins.
func (x *Index) xrdOf(composition *Object) *Object {
	kind := ComposedKind(composition)
	if kind.Kind == "" {
		return nil
	}
	candidates := nearestFirst(composition.File, filter(x.xrds, func(xrd *Object) bool { return definedKind(xrd) == kind }))
	if len(candidates) == 0 {
		return nil
	}
	apiVersion := composition.Field("spec", "compositeTypeRef").Text("apiVersion")
	nearest := equallyNear(composition.File, candidates)
	fitting := filter(nearest, func(xrd *Object) bool { return hasVersion(xrd, apiVersion) })
	if len(fitting) == 1 {
		return fitting[0]
	}
	// What is left is a guess, unless the XRD is plainly this Composition's.
	for _, xrd := range slices.Concat(fitting, nearest) {
		if !x.hasNearerComposition(xrd, composition) || len(fitting) > 1 && sameSpec(fitting) {
			return xrd
		}
	}
	return nil
}

// hasNearerComposition reports whether an XRD lies with another Composition of its kind, apart from this one.
// Folders of unrelated samples often use one kind.
func (x *Index) hasNearerComposition(xrd, composition *Object) bool {
	return filepath.Dir(xrd.File) != filepath.Dir(composition.File) && slices.ContainsFunc(x.compositions, func(other *Object) bool {
		return ComposedKind(other) == definedKind(xrd) && closeness(xrd.File, other.File) > closeness(xrd.File, composition.File)
	})
}

func sameSpec(objects []*Object) bool {
	return !slices.ContainsFunc(objects, func(o *Object) bool { return !reflect.DeepEqual(o.Field("spec").Value, objects[0].Field("spec").Value) })
}

// equallyNear returns those of the objects, which are nearest first, that are as near as the first.
func equallyNear(from string, objects []*Object) []*Object {
	return filter(objects, func(o *Object) bool { return closeness(from, o.File) == closeness(from, objects[0].File) })
}

// meantBy returns the XRD that a Composition with none most likely means, or nil: one whose claim
// it names, or one beside it that has no Composition and differs in the group or by a slip.
func (x *Index) meantBy(composition *Object) *Object {
	kind := ComposedKind(composition)
	if kind.Kind == "" {
		return nil
	}
	for _, xrd := range nearestFirst(composition.File, x.xrds) {
		if claimKind(xrd) == kind {
			return xrd
		}
		defined := definedKind(xrd)
		similar := defined.Kind == kind.Kind || defined.Group == kind.Group && suggest.Closest(kind.Kind, []string{defined.Kind}) != ""
		if !similar || slices.ContainsFunc(x.compositions, func(other *Object) bool { return ComposedKind(other) == defined }) {
			continue
		}
		if filepath.Dir(xrd.File) == filepath.Dir(composition.File) || len(x.xrds) == 1 {
			return xrd
		}
	}
	return nil
}

// packageOf returns the nearest crossplane.yaml above an object, or nil.
func (x *Index) packageOf(o *Object) *Ref {
	above := filter(x.packages, func(meta *Object) bool { return source.Within(o.File, filepath.Dir(meta.File)) })
	if len(above) == 0 {
		return nil
	}
	return &nearestFirst(o.File, above)[0].Ref
}
