package artifact

import (
	"cmp"
	"context"
	"fmt"
	"os"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/crossplane/pipeline"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// The annotations of a Configuration, which Crossplane copies to its revision.
const (
	moduleAnnotation         = "cuegate.dev/module"
	functionAnnotation       = "cuegate.dev/function"
	functionDigestAnnotation = "cuegate.dev/function-digest"
	// functionNameAnnotation is set only where the Composition does not use the name that Crossplane derives.
	functionNameAnnotation = "cuegate.dev/function-name"
)

// Request says what to build.
type Request struct {
	Layout *Layout
	// Folder is the module to publish. Nil means the one that is published under the layout's version.
	Folder *modpack.Folder
	// KeepModule forbids pushing the module: the folder must equal what is published.
	KeepModule bool
	// AllowFiles holds globs of files that are published although they look like secrets.
	AllowFiles []string
	// Metadata annotate all that belongs to this release alone.
	Metadata map[string]string
	Source   publish.Source

	Function    FunctionRequest
	Environment pipeline.Environment

	// Name is the Configuration's, and CompositionName its Composition's. Both have defaults.
	Name, CompositionName string
	// CuefnNames makes those defaults cuefn's, so that XRs keep the Composition that they refer to.
	CuefnNames bool
	// Crossplane is the range of Crossplane versions that may install the release.
	Crossplane string
	// Dependencies is what the check saw the module compose.
	Dependencies lint.Dependencies
}

// Build makes every artifact of a module's release. It reads registries and writes to none.
func (p *Publisher) Build(ctx context.Context, request Request) (*Release, error) {
	scratch, err := os.MkdirTemp("", "cuegate-publish-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	m, err := p.buildModule(ctx, request, scratch)
	if err != nil {
		return nil, err
	}
	loaded, derived, err := load(m.root, m.dependencies)
	if err != nil {
		return nil, Refuse("the module as it would be published does not give an XRD: %w", err)
	}
	fn, err := p.buildFunction(ctx, request, m)
	if err != nil {
		return nil, err
	}
	own := fn.step(m, request.Function.Name)
	if !fn.input.PinsDependencies && len(m.dependencies) > 0 {
		p.Progress("warning: %s cannot pin the module's dependencies, so the Composition pins only the module", fn.ref)
	}
	packages, err := p.packages(ctx, request, loaded.Declarations().Requires)
	if err != nil {
		return nil, err
	}
	configuration, err := request.configuration(derived, pipeline.Steps(loaded.Declarations().Pipeline, request.Environment, own), fn, packages)
	if err != nil {
		return nil, err
	}
	if configuration.Referrers, err = p.needs(m.root.Dir, loaded.Declarations().Requires); err != nil {
		return nil, err
	}
	r, err := configuration.Release()
	if err != nil {
		return nil, err
	}
	r.module = m.artifact
	r.function = fn.artifact
	r.Record.Module = m.record
	r.Record.Function = fn.recorded()
	r.install.functionName = cmp.Or(own.FunctionName, fn.name)
	r.install.functionPackage = fn.installed()
	if !request.Function.Embed {
		r.install.cueRegistry, r.install.unrouted = routes(request.Layout, m.dependencies)
	}
	return r, nil
}

// load evaluates a module with exactly the given dependencies.
func load(root *modules.Module, dependencies modpack.Pinned) (*engine.Module, *xrd.Definition, error) {
	loaded, err := engine.Load(root.Dir, engine.Options{Registry: dependencies})
	if err != nil {
		return nil, nil, err
	}
	derived, problems := definition.FromModule(loaded.Value(), loaded.Owns)
	for _, problem := range problems {
		if problem.IsError() {
			return nil, nil, fmt.Errorf("%s: %s", problem.Path, problem.Message)
		}
	}
	return loaded, derived, nil
}

func compositeType(derived *xrd.Definition) xpv1.TypeReference {
	return xpv1.TypeReference{APIVersion: derived.API.Group + "/" + xrd.Referenceable(derived.API), Kind: derived.API.Kind}
}

// withDefault returns the XRD with another name for its default Composition, if it has one.
func withDefault(derived *xrd.Definition, compositionName string) *xpv2.CompositeResourceDefinition {
	definition := derived.XRD.DeepCopy()
	if definition.Spec.DefaultCompositionRef != nil {
		definition.Spec.DefaultCompositionRef.Name = compositionName
	}
	return definition
}

func (r Request) configuration(derived *xrd.Definition, steps []xpkg.Step, fn *builtFunction, packages []xpkg.Dependency) (Configuration, error) {
	name, compositionName := xpkg.CompositionName(derived.XRD.Name), xpkg.CompositionName(derived.XRD.Name)
	if r.CuefnNames {
		name, compositionName = derived.API.Plural+"-configuration", derived.API.Plural
	}
	composition, err := xpkg.Composition(derived.CompositionName(cmp.Or(r.CompositionName, compositionName)), compositeType(derived), steps)
	if err != nil {
		return Configuration{}, Refuse("the Composition: %w", err)
	}
	objects := []any{withDefault(derived, composition.Name), composition}
	crossplane := CrossplaneV2
	if len(r.Dependencies.Managed) > 0 {
		objects = append(objects, xpkg.ActivationPolicy(derived.XRD.Name, r.Dependencies.Managed))
		crossplane = xpkg.CrossplaneWithPolicies
	}
	dependencies, err := xpkg.Dependencies(steps)
	if err != nil {
		return Configuration{}, Refuse("the Composition: %w", err)
	}
	annotations := map[string]string{
		moduleAnnotation:         r.Layout.Version.String(),
		functionAnnotation:       fn.ref.Name(),
		functionDigestAnnotation: fn.digest.String(),
	}
	if r.Function.Name != "" {
		annotations[functionNameAnnotation] = r.Function.Name
	}
	meta, err := xpkg.Meta{
		Kind: xpkg.KindConfiguration, Name: cmp.Or(r.Name, name), Annotations: annotations,
		Crossplane: cmp.Or(r.Crossplane, crossplane), DependsOn: append(dependencies, packages...),
	}.Document()
	return Configuration{
		Tag: r.Layout.Configuration, Meta: meta, Objects: objects, Metadata: r.Metadata, Source: r.Source,
	}, err
}

// step returns the step in which the function renders the module.
func (f *builtFunction) step(m *builtModule, functionName string) xpkg.Step {
	input := function.Input{
		APIVersion: f.input.APIVersion, Kind: function.InputKind, Module: m.record.Name, ExpectedDigest: m.record.Digest,
	}
	if f.input.PinsDependencies {
		input.DependencyDigests = digests(m.record.Dependencies)
	}
	return xpkg.Step{Name: pipeline.OwnStep, Package: f.ref.Context().Name(), Version: f.version, FunctionName: functionName, Input: input}
}

func digests(dependencies []publish.Dependency) map[string]string {
	digests := map[string]string{}
	for _, dependency := range dependencies {
		digests[dependency.Name] = dependency.Digest
	}
	return digests
}
