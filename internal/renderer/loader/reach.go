package loader

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/discover"
)

// Reach is what an API's XRD and objects are made from. It is found without evaluating anything.
type Reach struct {
	// Inputs are the reads that loading the API records.
	Inputs []source.Input
	// Trees are files and folders of which anything may be read.
	Trees []string
}

// ReachOf follows a target's imports and references.
func ReachOf(target discover.Target) Reach {
	switch target.Format {
	case discover.Bundle:
		return Reach{Trees: BundleSources(target.File)}
	case discover.Composition:
		api := Unread(target)
		new(Loader).loadComposition(api, nil)
		var reach Reach
		for _, file := range slices.Concat(target.Sources().Files(), api.Files()) {
			reach.Inputs = append(reach.Inputs, source.Input{Kind: source.Content, Path: file})
		}
		return reach
	}
	return Reach{Inputs: loaded.Survey(target.Dir).Inputs}
}

// Files lists the files whose content is read, whether they exist or not.
func (r Reach) Files() []string {
	var files []string
	for _, input := range r.Inputs {
		if input.Kind == source.Content {
			files = append(files, input.Path)
		}
	}
	return files
}

// MayName reports whether the source may name an API or a kind, to compose it or to claim its name.
func (r Reach) MayName(names discover.Names) bool {
	words := append([]string{names.Kind}, names.Others...)
	return slices.ContainsFunc(slices.Concat(r.Files(), r.Trees), func(file string) bool {
		text, _ := source.ReadText(file) // one that is absent names nothing
		if filepath.Ext(file) == ".cue" {
			return loaded.MayName(text, names.Kind, words)
		}
		return bytes.Contains(text, []byte(names.Kind))
	})
}
