package manifests

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Sources names all that one API is loaded from.
type Sources struct {
	// Root is the folder that was indexed.
	Root string `json:"root"`
	// Kind is that of the XR, and Version the one that the Composition is for.
	Kind    schema.GroupKind `json:"kind"`
	Version string           `json:"version,omitempty"`
	// Composition is nil for an XRD that has none, and XRD where the tree lacks it.
	Composition *Ref `json:"composition,omitempty"`
	XRD         *Ref `json:"xrd,omitempty"`
	// Meant is an XRD that the Composition's compositeTypeRef narrowly misses.
	Meant *Ref `json:"meant,omitempty"`
	// Twin is an earlier Composition of the same name, which is installed together with this one.
	Twin *Ref `json:"twin,omitempty"`
	// Examples are the XRs and claims of the XRD.
	Examples []Example `json:"examples,omitempty"`
	// Choices are all Compositions of the XRD, where they are known.
	Choices []Choice `json:"choices,omitempty"`

	// Functions are the Function objects that the steps name.
	Functions []Ref `json:"functions,omitempty"`
	// Installed maps the names of all Functions that the tree installs to their packages.
	// It is set only where a step names another.
	Installed map[string]string `json:"installed,omitempty"`
	// Ranges has the versions that dependsOn asks for, for those of Installed that come from there.
	Ranges map[string]string `json:"ranges,omitempty"`
	// MoreInstalled is set where the tree may also install Functions that it does not name.
	MoreInstalled bool `json:"moreInstalled,omitempty"`
	// Package is the crossplane.yaml that the API is packaged with.
	Package *Ref `json:"package,omitempty"`
	// Environments are the EnvironmentConfigs, nearest first.
	Environments []Ref `json:"environments,omitempty"`

	// Nested are the XRDs of kinds that the Composition may compose, and CRDs the files with the
	// CRDs of such kinds. Both are nearest first.
	Nested []Ref    `json:"nested,omitempty"`
	CRDs   []string `json:"crds,omitempty"`
	// DirPaths are where steps read templates from, in their functions' containers.
	DirPaths []string `json:"dirPaths,omitempty"`
	// Neighbours are the kinds of the other Compositions in the folder, which share its fixtures.
	Neighbours []string `json:"neighbours,omitempty"`

	// Stray is an object of Crossplane's that cannot be parsed, or whose kind is unknown. An API that has one has nothing else.
	Stray *Ref `json:"stray,omitempty"`
	// Templated lists files that another tool has to render first. An API that has them has nothing else.
	Templated []string `json:"templated,omitempty"`
	// Chart is the Helm chart that they belong to, or "".
	Chart string `json:"chart,omitempty"`
}

// Example is an XR or a claim.
type Example struct {
	Ref
	// Tentative is set where a refusal proves nothing: the object may be a test's, a base that
	// is patched, or meant for another XRD of the same name.
	Tentative bool `json:"tentative,omitempty"`
	// MeantKind is the XRD's kind, or its claim's, where the object misspells it.
	MeantKind string `json:"meantKind,omitempty"`
}

// Packed is a Sources as text, which can be compared. Its paths are relative to a folder.
type Packed string

// Pack returns the sources with their paths relative to dir.
func (s Sources) Pack(dir string) Packed {
	copied := encode(s).Unpack("")
	copied.eachPath(func(path *string) {
		if relative, err := filepath.Rel(dir, *path); err == nil {
			*path = filepath.ToSlash(relative)
		}
	})
	return encode(copied)
}

func encode(s Sources) Packed {
	data, _ := json.Marshal(s) // it holds only text, numbers and booleans
	return Packed(data)
}

// Unpack is the reverse of Pack. The empty text gives no sources.
func (p Packed) Unpack(dir string) Sources {
	var s Sources
	_ = json.Unmarshal([]byte(p), &s) // Pack wrote it
	s.eachPath(func(path *string) {
		if !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, filepath.FromSlash(*path))
		}
	})
	return s
}

// Files lists every file that the sources name.
func (s Sources) Files() []string {
	var files []string
	s.eachFile(func(path *string) { files = append(files, *path) })
	slices.Sort(files)
	return slices.Compact(files)
}

func (s *Sources) eachPath(visit func(*string)) {
	for _, folder := range []*string{&s.Root, &s.Chart} {
		if *folder != "" {
			visit(folder)
		}
	}
	s.eachFile(visit)
}

func (s *Sources) eachFile(visit func(*string)) {
	for _, ref := range []*Ref{s.Composition, s.XRD, s.Meant, s.Twin, s.Package, s.Stray} {
		if ref != nil {
			visit(&ref.File)
		}
	}
	for i := range s.Examples {
		visit(&s.Examples[i].File)
	}
	for _, refs := range [][]Ref{s.Functions, s.Environments, s.Nested} {
		for i := range refs {
			visit(&refs[i].File)
		}
	}
	for _, files := range [][]string{s.CRDs, s.Templated} {
		for i := range files {
			visit(&files[i])
		}
	}
}

func refs(objects []*Object) []Ref {
	var all []Ref
	for _, o := range objects {
		all = append(all, o.Ref)
	}
	return all
}
