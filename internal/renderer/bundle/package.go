package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
)

// The files of a package.
const (
	xrdFile         = "xrd.yaml"
	compositionFile = "composition.yaml"
	metaFile        = "crossplane.yaml"

	header = "# Written by `cuegate convert`. Change the bundle, not this file.\n"
	// placeholdersAnnotation marks a Composition that is not fit for use.
	placeholdersAnnotation = "cuegate.dev/placeholder-steps"
)

// Package is what a bundle converts to.
type Package struct {
	Meta        *xpkg.MetaDocument
	XRD         *xpv2.CompositeResourceDefinition
	Composition *xpv1.Composition
}

// File is one file of a package.
type File struct {
	Name string
	Data []byte
}

func (c *Conversion) pack() {
	composite := xpv1.TypeReference{APIVersion: c.XRD.API.APIVersion(), Kind: c.XRD.API.Kind}
	// It is named afterwards, since a bad name is the XRD's, and reported there.
	composition, err := xpkg.Composition("unnamed", composite, c.Steps)
	var dependencies []xpkg.Dependency
	if err == nil {
		dependencies, err = xpkg.Dependencies(c.Steps)
	}
	if err != nil {
		c.blameStep(err)
		return
	}
	composition.Name, composition.Labels = xpkg.CompositionName(c.XRD.XRD.Name), c.labels()
	if len(c.Placeholders) > 0 {
		composition.Annotations = map[string]string{placeholdersAnnotation: list(c.Placeholders)}
	}
	for _, step := range composition.Spec.Pipeline {
		c.log.Debug("derived function name", "step", step.Step, "functionRef", step.FunctionRef.Name)
	}
	// The one error is a name that checkMeta has reported.
	if meta, err := (xpkg.Meta{Kind: xpkg.KindConfiguration, Name: c.Meta.Name, DependsOn: dependencies}).Document(); err == nil {
		c.Package = &Package{Meta: meta, XRD: c.XRD.XRD, Composition: composition}
	}
}

// blameStep puts a fault of the Composition on the line that its author can change.
func (c *Conversion) blameStep(err error) {
	fault, ok := errors.AsType[*xpkg.StepError](err)
	if !ok {
		c.problems.add(Invalid, c.Place(pipelinePath), "%v", err)
		return
	}
	step, built := c.Pipeline[fault.Index], c.Steps[fault.Index]
	_, badName := xpkg.FunctionName(built.Package)
	_, badInput := xpkg.Composition("alone", xpv1.TypeReference{}, []xpkg.Step{built})
	_, badVersion := xpkg.Dependencies([]xpkg.Step{built})
	at := step.at.Key("function", "versionConstraint")
	switch {
	case step.builtIn() && slices.ContainsFunc(c.Pipeline[:fault.Index], func(other Step) bool { return other.Name == step.Name }):
		c.problems.add(Invalid, c.Place(step.at.Key("kind")), "the pipeline has a %s step already, and step names must be unique", step.Kind).Remedy = "merge the two steps"
		return
	case step.builtIn() && !c.isPlaceholder(step) && errors.Join(badInput, badVersion) != nil:
		c.blameStdlib(BadStdlib, &source.Error{Place: c.Stdlib.FunctionPlace(c.Stdlib.Step(step.Kind)), Message: err.Error()})
		return
	case step.builtIn():
		at = step.at.Key("kind")
	case badName != nil:
		at = step.at.Key("function", "name")
	case badInput != nil:
		at = step.at.Key("input")
	}
	c.problems.add(Invalid, c.Place(at), "%v", err)
}

// Files returns the package as it is written to a folder. Equal bundles give equal bytes.
func (p *Package) Files() ([]File, error) {
	files := []File{{Name: xrdFile}, {Name: compositionFile}, {Name: metaFile}}
	for i, object := range []any{p.XRD, p.Composition, p.Meta} {
		stream, err := xpkg.Marshal(object)
		if err != nil {
			return nil, err
		}
		files[i].Data = append([]byte(header), stream...)
	}
	return files, nil
}

// Write replaces the package's files in a folder, leaves all others, and returns what it wrote.
// It writes nothing if one of them is there, and was not written by it.
func (p *Package) Write(dir string) (written []string, err error) {
	files, err := p.Files()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if err := mayReplace(filepath.Join(dir, file.Name)); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if err := source.WriteFile(path, file.Data); err != nil {
			return written, err
		}
		written = append(written, path)
	}
	return written, nil
}

func mayReplace(path string) error {
	old, err := source.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || len(bytes.TrimSpace(old)) == 0 || bytes.Contains(old, []byte(header)) {
		return err
	}
	return fmt.Errorf("nothing was written, because `cuegate convert` did not write %s; delete it if it may be replaced, or pass --output", path)
}
