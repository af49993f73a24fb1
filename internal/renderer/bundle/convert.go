package bundle

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

// Options say where a bundle's built-in steps come from.
type Options struct {
	// Stdlib is an absolute folder or an OCI reference, to use instead of meta.stdlib.
	Stdlib string
	// NoStdlib makes every built-in step a placeholder.
	NoStdlib bool
	// Log is told of derived names, of each field of the schema and of each step. It may be nil.
	Log *slog.Logger
}

// Conversion is all that could be made of a bundle.
type Conversion struct {
	*Bundle
	Problems []Problem

	// Stdlib is nil where there is none, or none could be had. Unavailable is then why a registry
	// gave no answer. Partial means that one is named and was not read, so the XRD may lack parameters.
	Stdlib      *stdlib.Stdlib
	Unavailable error
	Partial     bool

	// XRD is nil where the claim has an error.
	XRD *xrd.Definition
	// Rendered is the renderer's values or templates, with Fields and Texts in them.
	Rendered tree
	// PlansMapped means that a value mapping falls back on the plans.
	PlansMapped bool
	// Steps has an entry for each of Pipeline, and Placeholders names those that stand in for the stdlib's.
	Steps        []xpkg.Step
	Placeholders []string
	// Package is nil where there is an error. With Unavailable set, it is good only for comparing.
	Package *Package

	log      *slog.Logger
	problems problems
	// used holds the parts of the bundle that each step's input refers to.
	used map[string][]fieldpath.Path
	// inputs holds the stdlib's file for each step's input, by the step's name.
	inputs map[string]*yamlfile.Document
}

// Convert makes the package of a bundle, as far as it can. Whether a cluster accepts the XRD
// is up to XRDProblems.
func (b *Bundle) Convert(ctx context.Context, stdlibs *stdlib.Loader, options Options) *Conversion {
	c := &Conversion{
		Bundle: b, problems: slices.Clone(b.problems), used: map[string][]fieldpath.Path{}, inputs: map[string]*yamlfile.Document{},
		log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
	}
	if b.doc != nil {
		c.loadStdlib(ctx, stdlibs, options)
		c.define()
	}
	if c.XRD != nil {
		c.checkReads()
		if b.Renderer != nil {
			c.Rendered = c.mapValues()
		}
		if c.dispatch(options.NoStdlib) {
			c.pack()
		}
		if !c.problems.failed() {
			c.checkUnused()
		}
	}
	if c.problems.failed() {
		c.Package = nil
	}
	for _, p := range c.problems {
		p.Sensitive = b.holdsCredential(p.Place)
		c.Problems = append(c.Problems, p)
	}
	slices.SortStableFunc(c.Problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), a.Place.Line-b.Place.Line)
	})
	return c
}

// StdlibLocation returns the absolute folder or the OCI reference that the bundle names, or "".
func (b *Bundle) StdlibLocation() string { return stdlib.Locate(b.Meta.Stdlib, filepath.Dir(b.File)) }

// StdlibPlace returns where the bundle names its stdlib.
func (b *Bundle) StdlibPlace() source.Place { return b.Place(stdlibPath) }

func (c *Conversion) loadStdlib(ctx context.Context, stdlibs *stdlib.Loader, options Options) {
	location := cmp.Or(options.Stdlib, c.StdlibLocation())
	// A meta that could not be read may name one.
	c.Partial = location != "" || options.NoStdlib || c.Meta.Name == ""
	if location == "" || options.NoStdlib {
		return
	}
	if options.Stdlib == "" && filepath.IsAbs(location) && source.Escapes(location, filepath.Dir(c.File)) {
		c.problems.add(BadStdlib, c.StdlibPlace(), "the stdlib %s %s", c.Meta.Stdlib, source.OutsideAdvice)
		return
	}
	var err error
	c.Stdlib, err = stdlibs.Load(ctx, location)
	switch placed, inFile := errors.AsType[*source.Error](err); {
	case err == nil:
		c.Partial = false
		c.log.Debug("loaded stdlib", "origin", c.Stdlib.Origin)
		for _, unknown := range c.Stdlib.Unknown {
			if !c.Stdlib.Remote { // only its authors can fix it
				c.blameStdlib(UnknownField, unknown)
			}
		}
	case oci.CannotTell(err):
		c.Unavailable = err
	case inFile && filepath.IsAbs(location):
		c.problems.add(BadStdlib, placed.Place, "%s", placed.Message)
	case filepath.IsAbs(location):
		c.problems.add(BadStdlib, c.StdlibPlace(), "the stdlib %s cannot be used: %v", location, err)
	default:
		c.problems.add(BadStdlib, c.StdlibPlace(), "the stdlib cannot be used: %v", err)
	}
}

// blameStdlib reports a fault in a file of the stdlib: on its line, or on the bundle's if it is in an artifact.
func (c *Conversion) blameStdlib(kind Kind, fault *source.Error) {
	if c.Stdlib.Remote {
		c.problems.add(kind, c.StdlibPlace(), "the stdlib cannot be used: %v", fault)
	} else {
		c.problems.add(kind, fault.Place, "%s", fault.Message)
	}
}

// Err returns the first error, as a *source.Error, or nil.
func (c *Conversion) Err() error { return c.problems.err() }

// Has reports whether there is a problem of a kind.
func (c *Conversion) Has(kind Kind) bool {
	return slices.ContainsFunc(c.Problems, func(p Problem) bool { return p.Kind == kind })
}
