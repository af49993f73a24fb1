package artifact

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/crossplane/pipeline"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

func (v *verifier) checkModuleRelease(ctx context.Context) {
	fn, err := v.checkFunction(ctx)
	var stores []string
	if v.check("function", err) {
		stores = fn.stores
		v.check("composition", v.checkComposition(fn))
	}
	root, err := v.checkModule(ctx, stores)
	if !v.check("module", err) {
		return
	}
	dependencies, err := v.checkDependencies(ctx, root, stores)
	if !v.check("dependencies", err) {
		return
	}
	loaded, definition, err := load(root, dependencies)
	if err != nil {
		v.check("xrd", fmt.Errorf("the module gives no XRD: %w", err))
		return
	}
	v.check("xrd", v.checkXRD(definition))
	v.check("pipeline", v.checkPipeline(loaded.Declarations().Pipeline))
	if declared := xpkg.DeclaredIn(loaded.Declarations().Requires); len(declared) > 0 {
		v.check("packages", v.checkPackages(declared))
	}
}

func (v *verifier) checkPackages(declared []xpkg.Declared) error {
	for _, each := range declared {
		if !slices.Contains(v.meta.Dependencies(), each.Dependency) {
			return fmt.Errorf("the module requires %s at %q, but dependsOn does not", each.Package, each.Version)
		}
	}
	return nil
}

func (v *verifier) ownStep() (int, error) {
	i := slices.IndexFunc(v.composition.Spec.Pipeline, func(step xpv1.PipelineStep) bool { return step.Step == pipeline.OwnStep })
	if i < 0 || v.composition.Spec.Pipeline[i].Input == nil {
		return 0, fmt.Errorf("the Composition has no step %q with an input", pipeline.OwnStep)
	}
	return i, nil
}

func (v *verifier) checkComposition(fn *verifiedFunction) error {
	i, err := v.ownStep()
	if err != nil {
		return err
	}
	step, recorded := v.composition.Spec.Pipeline[i], v.record.Module
	var input function.Input
	if err := json.Unmarshal(step.Input.Raw, &input); err != nil {
		return fmt.Errorf("the input of step %q: %w", pipeline.OwnStep, err)
	}
	switch functionName := cmp.Or(v.meta.Annotations[functionNameAnnotation], xpkg.ObjectName(fn.ref.Context())); {
	case step.FunctionRef.Name != functionName:
		return fmt.Errorf("the Composition runs the Function %q, but the record's function is %q", step.FunctionRef.Name, functionName)
	case input.Module != recorded.Name || input.ExpectedDigest != recorded.Digest:
		return fmt.Errorf("the Composition pins %s at %q, but the record names %s at %s", input.Module, input.ExpectedDigest, recorded.Name, recorded.Digest)
	case !fn.input.PinsDependencies && len(input.DependencyDigests) == 0 && len(recorded.Dependencies) > 0:
		v.notice("the function cannot pin the module's dependencies")
	case !maps.Equal(input.DependencyDigests, digests(recorded.Dependencies)):
		return errors.New("the Composition pins other dependencies than the record names")
	}
	return v.checkSteps()
}

func (v *verifier) checkModule(ctx context.Context, stores []string) (*modules.Module, error) {
	recorded := publish.Dependency{Name: v.record.Module.Name, Artifact: v.record.Module.Artifact}
	if _, err := embedded(ctx, recorded, stores); err != nil {
		return nil, err
	}
	return v.fetch(ctx, recorded)
}

// checkDependencies takes embedded dependencies from the function, whose cluster may reach no other copy either.
func (v *verifier) checkDependencies(ctx context.Context, root *modules.Module, stores []string) (modpack.Pinned, error) {
	var needed []string
	for _, dependency := range root.File.DepVersions() {
		needed = append(needed, dependency.String())
	}
	slices.Sort(needed)
	if recorded := slices.Sorted(maps.Keys(digests(v.record.Module.Dependencies))); !slices.Equal(needed, recorded) {
		return nil, fmt.Errorf("the module depends on %v, but the record names %v", needed, recorded)
	}
	var dependencies modpack.Pinned
	for _, recorded := range v.record.Module.Dependencies {
		dependency, err := embedded(ctx, recorded, stores)
		if dependency == nil && err == nil {
			dependency, err = v.fetch(ctx, recorded)
		}
		if err != nil {
			return nil, err
		}
		dependencies = append(dependencies, dependency)
	}
	return dependencies, nil
}

// embedded checks every embedded copy of a module, and returns one. It is nil if there is none.
func embedded(ctx context.Context, recorded publish.Dependency, stores []string) (found *modules.Module, err error) {
	for _, store := range stores {
		digest, ok := oci.Store(store).Lookup(recorded.Name)
		if !ok {
			continue
		}
		if digest.String() != recorded.Digest {
			return nil, fmt.Errorf("the function holds %s at %s, but the record names %s", recorded.Name, digest, recorded.Digest)
		}
		if found, err = fetchRecorded(ctx, modules.Options{Embedded: store, Offline: true}, recorded); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// fetch gets a module from where the record says, whatever CUE_REGISTRY does.
func (v *verifier) fetch(ctx context.Context, recorded publish.Dependency) (*modules.Module, error) {
	ref, err := v.holds(ctx, recorded.Artifact)
	if err != nil {
		return nil, err
	}
	moduleVersion, err := modules.ParseRef(recorded.Name)
	if err != nil {
		return nil, err
	}
	return fetchRecorded(ctx, modules.Options{Client: v.client, CUERegistry: v.onlyAt(moduleVersion.BasePath(), ref.Context())}, recorded)
}

// onlyAt returns a CUE_REGISTRY that finds one module, in exactly this repository.
func (v *verifier) onlyAt(modulePath string, repo name.Repository) string {
	registry := repo.Name()
	if v.insecure {
		registry += insecureSuffix
	}
	return fmt.Sprintf("inline:moduleRegistries: %q: {registry: %q, stripPrefix: true}", modulePath, registry)
}

func fetchRecorded(ctx context.Context, options modules.Options, recorded publish.Dependency) (*modules.Module, error) {
	moduleVersion, versionErr := modules.ParseRef(recorded.Name)
	digest, digestErr := v1.NewHash(recorded.Digest)
	if err := errors.Join(versionErr, digestErr); err != nil {
		return nil, err
	}
	return modules.New(options).Module(ctx, moduleVersion, digest)
}

func (v *verifier) checkXRD(definition *xrd.Definition) error {
	equal, err := sameObject(withDefault(definition, v.composition.Name), v.xrd)
	if err != nil || equal {
		return err
	}
	// Each version may translate a schema differently, but none gives the API another name.
	made, published := definition.XRD.Spec, v.xrd.Spec
	sameAPI := made.Group == published.Group && made.Names.Kind == published.Names.Kind && made.Names.Plural == published.Names.Plural
	if other := v.record.Source.Builder; other != builder() && sameAPI {
		v.notice("only the XRD's names were verified: cuegate %s built it, and %s gives the module another schema; verify with that version to compare all of it", other, builder())
		return nil
	}
	return errors.New("the Configuration's XRD is not the one that the module gives")
}

// checkPipeline checks that the steps around the function's are those that the module declares.
// The environment's step is left out, since flags may add to it.
func (v *verifier) checkPipeline(declared contract.Pipeline) error {
	i, err := v.ownStep()
	if err != nil {
		return err
	}
	got := v.composition.DeepCopy()
	steps := pipeline.Steps(contract.Pipeline{Before: declared.Before, After: declared.After}, pipeline.Environment{}, xpkg.Step{Name: pipeline.OwnStep, FunctionName: pipeline.OwnStep})
	want, err := xpkg.Composition(got.Name, got.Spec.CompositeTypeRef, steps)
	if err != nil {
		return err
	}
	got.Spec.Pipeline[i] = want.Spec.Pipeline[len(declared.Before)]
	if len(got.Spec.Pipeline) > len(steps) && got.Spec.Pipeline[0].Step == pipeline.EnvironmentStep {
		got.Spec.Pipeline = got.Spec.Pipeline[1:]
	} else if len(declared.EnvironmentConfigs) > 0 {
		return errors.New("the module's #Pipeline names EnvironmentConfigs, but the Composition has no step for them")
	}
	equal, err := sameObject(want, got)
	if err == nil && !equal {
		err = errors.New("the Composition's other steps are not those of the module's #Pipeline")
	}
	return err
}

func sameObject(a, b any) (bool, error) {
	first, firstErr := xpkg.Marshal(a)
	second, secondErr := xpkg.Marshal(b)
	return bytes.Equal(first, second), errors.Join(firstErr, secondErr)
}
