// Package bundle reads a ServiceBundle, and converts it to an XRD, a Composition and the
// crossplane.yaml of a Configuration.
package bundle

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// Bundle is a ServiceBundle as it was written. A part that could not be read is left zero.
type Bundle struct {
	File  string
	Meta  Meta
	Claim Claim
	// Renderer is nil where there is none.
	Renderer Renderer
	Pipeline []Step
	Plans    map[string]Plan

	doc          *yamlfile.Document
	rendererType string
	// reads lists every place at which the bundle names a field of the composite.
	reads    []read
	problems problems
}

// Meta names the bundle and its stdlib.
type Meta struct {
	Name    string `json:"name" is:"required"`
	Author  string `json:"author"`
	Version string `json:"version"`
	Stdlib  string `json:"stdlib"`
}

// Claim is the service's part of the API.
type Claim struct {
	Kind         string   `json:"kind" is:"required"`
	ShortNames   []string `json:"shortNames"`
	SimpleSchema tree     `json:"simpleSchema"`
}

// tree is a YAML mapping whose keys are its author's to choose, such as a chart's values.
type tree = map[string]any

// The stanzas, and the fields in them that findings often point at.
var (
	metaPath        = fieldpath.New("meta")
	stdlibPath      = metaPath.Key("stdlib")
	claimPath       = fieldpath.New("claim")
	schemaPath      = claimPath.Key("simpleSchema")
	rendererPath    = fieldpath.New("renderer")
	pipelinePath    = fieldpath.New("pipeline")
	credentialsPath = fieldpath.New("credentials")
	plansPath       = fieldpath.New("plans")
)

// Read reads a bundle, and notes what is wrong with it for Convert to report. It needs no stdlib.
func Read(file string) *Bundle {
	text, err := yamlfile.ReadFile(file)
	if err != nil {
		b := &Bundle{File: file}
		b.fail(err)
		return b
	}
	return parse(text)
}

func parse(text yamlfile.Text) *Bundle {
	b := &Bundle{File: text.File}
	var err error
	if b.doc, err = text.Object(); err != nil {
		b.fail(err)
		return b
	} else if b.doc == nil {
		b.problems.add(Invalid, b.top(), "the bundle is empty; it needs meta, claim and pipeline")
		return b
	}
	// Each stanza is decoded on its own, so that a fault in one hides none in another.
	var stanzas struct {
		Meta        any `json:"meta" is:"required"`
		Claim       any `json:"claim" is:"required"`
		Renderer    any `json:"renderer"`
		Pipeline    any `json:"pipeline" is:"required"`
		Credentials any `json:"credentials"`
		Plans       any `json:"plans"`
	}
	b.decode(nil, &stanzas)
	if stanzas.Meta != nil && b.decode(metaPath, &b.Meta) {
		b.checkMeta()
	}
	if stanzas.Claim != nil {
		b.decode(claimPath, &b.Claim)
	}
	if stanzas.Renderer != nil {
		b.rendererType, b.Renderer = renderers.decode(b, rendererPath)
		b.notePlaceholders(rendererPath)
	}
	if stanzas.Pipeline != nil {
		b.readPipeline()
	}
	b.checkNumbers(rendererPath, pipelinePath, plansPath)
	b.readCredentials()
	b.readPlans()
	return b
}

// Err returns the first error that reading showed, as a *source.Error, or nil.
func (b *Bundle) Err() error { return b.problems.err() }

// ModulePath returns the path under which the bundle is published, as the module that takes its place will be.
func (b *Bundle) ModulePath() string { return Group + "/" + b.Meta.Name }

func (b *Bundle) fail(err error) {
	placed := source.AsError(err, b.top())
	b.problems.add(Invalid, placed.Place, "%s", placed.Message)
}

func (b *Bundle) top() source.Place { return source.Line(b.File, 1) }

// Place returns where a value stands, or the nearest one around it.
func (b *Bundle) Place(path fieldpath.Path) source.Place {
	if b.doc == nil {
		return b.top()
	}
	return b.doc.Place(path)
}

// value returns what is written at a path, or nil.
func (b *Bundle) value(path fieldpath.Path) any {
	value, _ := path.Get(b.doc.Value)
	return value
}

// treeAt returns the mapping that is written at a path, or nil.
func (b *Bundle) treeAt(path fieldpath.Path) tree {
	fields, _ := b.value(path).(tree)
	return fields
}

// checkMeta holds the name and the author to what they become: a package's name, and labels.
func (b *Bundle) checkMeta() {
	if name := b.Meta.Name; len(validation.IsDNS1123Subdomain(name))+len(validation.IsValidLabelValue(name)) > 0 {
		b.problems.add(Invalid, b.Place(metaPath.Key("name")), "meta.name %q cannot name a Configuration and be a label's value", name).
			Remedy = "write at most 63 lower-case letters, digits, inner hyphens and dots"
	}
	if len(validation.IsValidLabelValue(b.Meta.Author)) > 0 {
		b.problems.add(Invalid, b.Place(metaPath.Key("author")), "meta.author %q is not a valid value of the label %s, so the API server would reject the XRD", b.Meta.Author, maintainerLabel).
			Remedy = `write at most 63 letters, digits and inner "-", "_" or ".", with no space`
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func list(words []string) string { return strings.Join(words, ", ") }
