package crds

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// Lack says that a provider's whole package has a group, and no such kind in it.
type Lack struct {
	// Provider names the package, and Meant the kind that was most likely meant, or "".
	Provider, Meant string
}

var metaGroup = regexp.MustCompile(`(?m)(?:^|[{,]\s*)"?apiVersion"?:\s*["']?meta\.pkg\.crossplane\.io/`)

func isMeta(document []byte) bool {
	return bytes.Contains(document, []byte("meta.pkg.crossplane.io/")) && metaGroup.Match(document)
}

// Lacking looks at root for a provider's whole package: its meta document, with its CRDs in the
// same file or else in the folder around it. It returns nil unless that has the kind's group.
// The kind must be one that Find does not find.
func (l *Library) Lacking(root string, kind schema.GroupKind) *Lack {
	entries, _ := l.entries(root) // Find reports the error
	for _, meta := range entries {
		provider := providerIn(meta)
		if provider == "" {
			continue
		}
		files := []entry{meta}
		if !slices.Contains(meta.Kinds, "CustomResourceDefinition") {
			files = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !source.Within(e.Path, filepath.Dir(meta.Path)) })
		}
		if lack := l.lackIn(root, files, provider, kind); lack != nil {
			return lack
		}
	}
	return nil
}

// ProviderOf returns the name of the provider whose whole package, at root, defines a kind. It is "" if there is none.
func (l *Library) ProviderOf(root string, kind schema.GroupKind) string {
	found, _ := l.Find(root, kind) // a broken CRD has a finding of its own
	if found == nil {
		return ""
	}
	entries, _ := l.entries(root) // Find has read them
	for _, meta := range entries {
		extent := meta.Path
		if !slices.Contains(meta.Kinds, "CustomResourceDefinition") {
			extent = filepath.Dir(meta.Path)
		}
		if provider := providerIn(meta); provider != "" && source.Within(found.Place.File, extent) {
			return provider
		}
	}
	return ""
}

// providerIn returns the name in a file's meta document, or "" if it has no provider's.
func providerIn(file entry) string {
	if !slices.Contains(file.Kinds, "Provider") {
		return ""
	}
	data, _ := source.ReadText(file.Path) // it was read for the index
	for _, document := range documents(data) {
		if !isMeta(document) {
			continue
		}
		meta, _ := yamlfile.Text{Data: document}.Object()
		if meta != nil && fieldpath.Text(meta.Value, "kind") == "Provider" {
			return fieldpath.Text(meta.Value, "metadata", "name")
		}
	}
	return ""
}

// lackIn returns nil unless the files define a managed resource of the kind's group. Other groups,
// such as those that were saved beside a package, may have more kinds elsewhere.
func (l *Library) lackIn(root string, files []entry, provider string, kind schema.GroupKind) *Lack {
	var words []string
	for _, file := range files {
		if slices.Contains(file.Groups, kind.Group) {
			words = append(words, file.Kinds...)
		}
	}
	slices.Sort(words)
	words = slices.Compact(words)
	// The index holds words, so each is looked up before it counts as a kind.
	sibling := func(word string) *Definition {
		found, _ := l.find(root, schema.GroupKind{Group: kind.Group, Kind: word})
		return found
	}
	isManaged := func(word string) bool {
		found := sibling(word)
		return found != nil && found.Granted
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "CustomResourceDefinition" })
	if !slices.ContainsFunc(words, isManaged) {
		return nil
	}
	lack := &Lack{Provider: provider}
	if meant := suggest.Closest(kind.Kind, words); meant != "" && sibling(meant) != nil {
		lack.Meant = meant
	}
	return lack
}
