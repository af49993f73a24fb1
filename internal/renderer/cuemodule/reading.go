package cuemodule

import (
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/cue/hints"
	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/cue/secretflow"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
)

type reading struct{ *Module }

var inputParts = map[renderer.InputPart]refs.Path{
	renderer.Environment: {"out", "input", "environment"},
	renderer.Required:    {"out", "input", "requiredResources"},
	renderer.Observed:    {"out", "input", "observedResources"},
	renderer.Connections: {"out", "input", engine.InputConnectionDetails},
	renderer.Metadata:    {"out", "input", engine.InputComposite},
	renderer.Context:     {"out", "input", engine.InputContext},
}

func inputPath(path []string) refs.Path { return append(refs.Path{"out", "input"}, path...) }

func (r reading) Hints(others ...renderer.Renderer) *renderer.Hints {
	own, imported := r.files()
	for _, other := range others {
		if module, isCUE := other.(*Module); isCUE {
			moreOwn, moreImported := reading{module}.files()
			own = append(own, moreOwn...)
			imported = append(imported, moreImported...)
		}
	}
	return hints.Read(own, imported)
}

// files returns the syntax of the module's package and of all that it imports.
func (r reading) files() (own, imported []*ast.File) {
	own = slices.Clone(r.CUE.Files())
	instance := r.CUE.Value().BuildInstance()
	if instance == nil {
		return own, nil
	}
	for _, dependency := range instance.Dependencies() {
		for _, file := range dependency.Files {
			if r.Owns(filepath.Clean(file.Filename)) {
				own = append(own, file)
			} else {
				imported = append(imported, file)
			}
		}
	}
	return own, imported
}

func (r reading) ResourceKeys() []string { return r.Refs().Labels(refs.Path{"out", "resources"}) }

func (r reading) Takes(part renderer.InputPart) bool {
	path := inputParts[part]
	if path == nil {
		return false
	}
	name := path[len(path)-1]
	return r.CUE.Takes(name) || !slices.Contains(engine.OptionalInputs(), name)
}

func (r reading) KeyConditions(key string) ([]string, bool) {
	var inputs []string
	for _, path := range r.Refs().Conditions(refs.Path{"out", "resources", key}, inputPath(nil)) {
		inputs = append(inputs, strings.Join(path, "."))
	}
	keys := r.ResourceKeys()
	isInHelper := slices.Contains(keys, renderer.Any) && r.Refs().DeclaresAnywhere(key, "object")
	return inputs, isInHelper || slices.Contains(keys, key)
}

func (r reading) Reads(part renderer.InputPart) []renderer.Read {
	if part == renderer.Observed {
		return r.Observed().reads()
	}
	if inputParts[part] == nil {
		return nil
	}
	var reads []renderer.Read
	for _, use := range r.Refs().Under(inputParts[part]) {
		reads = append(reads, renderer.Read{Path: use.Target, Place: locate.Node(use.Node)})
	}
	return reads
}

func (r reading) SelectsBy(path []string) bool {
	return len(r.Refs().Dependences(refs.Path{"out", "requirements"}, inputPath(path))) > 0
}

func (r reading) Secrets() secrets.Flow {
	instance := r.CUE.Value().BuildInstance()
	if instance == nil {
		return nil
	}
	return secretflow.Read(instance, r.Owns)
}
