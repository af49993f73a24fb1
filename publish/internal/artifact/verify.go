package artifact

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xpv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/publish"
)

// Verdict is what came of verifying a release.
type Verdict struct {
	Version int `json:"version"`
	// Record is nil where none was found.
	Record *publish.Record `json:"record"`
	// Checks are in the order in which they ran. One that needs what a failed one did not give is left out.
	Checks []Check `json:"checks"`
	// Notices are worth knowing, and are no faults.
	Notices []string `json:"notices"`
}

// Check is one thing that was proved, or not.
type Check struct {
	Subject string `json:"subject"`
	// Fault is empty if it holds.
	Fault string `json:"fault,omitempty"`
}

// OK reports whether every check holds.
func (v *Verdict) OK() bool {
	return !slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Fault != "" })
}

type verifier struct {
	client   *oci.Client
	insecure bool
	scratch  string
	verdict  Verdict
	// err is the first reason why something could not be found out.
	err error

	ref         name.Reference
	digest      name.Digest
	stream      xpkg.Stream
	meta        xpkg.MetaDocument
	xrd         xpv2.CompositeResourceDefinition
	composition xpv1.Composition
	// notOneAPI says why xrd and composition are not set.
	notOneAPI error
	record    publish.Record
}

// Verify proves that a Configuration, its record, its module and its function agree. It uses a cache of
// its own, so all that it reads comes from registries. An error means that it could not find out.
func Verify(ctx context.Context, options oci.Options, configuration string) (*Verdict, error) {
	scratch, err := os.MkdirTemp("", "cuegate-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	options.CacheDir = filepath.Join(scratch, "cache")
	v := &verifier{client: oci.New(options), insecure: options.Insecure, scratch: scratch, verdict: Verdict{Version: 1, Notices: []string{}}}
	if v.ref, err = v.client.Reference(configuration); err != nil {
		return nil, err
	}
	if v.check("configuration", v.readConfiguration(ctx)) && v.check("record", v.readRecord(ctx)) {
		v.verdict.Record = &v.record
		switch {
		case len(v.record.Contents) > 0 && v.record.Module.Ref == "":
			v.check("contents", v.checkContents())
			v.check("composition", v.checkCompositions())
		case v.notOneAPI != nil:
			v.check("composition", v.notOneAPI)
		case v.record.Module.Ref != "":
			v.checkModuleRelease(ctx)
		default:
			v.check("composition", v.checkBundle())
		}
	}
	return &v.verdict, v.err
}

// check notes the outcome of a check, and reports whether it holds.
func (v *verifier) check(subject string, err error) bool {
	switch {
	case err == nil:
		v.verdict.Checks = append(v.verdict.Checks, Check{Subject: subject})
	case !oci.CannotTell(err):
		v.verdict.Checks = append(v.verdict.Checks, Check{Subject: subject, Fault: err.Error()})
	case v.err == nil:
		v.err = fmt.Errorf("cannot verify the %s: %w", subject, err)
	}
	return err == nil
}

func (v *verifier) notice(format string, args ...any) {
	v.verdict.Notices = append(v.verdict.Notices, fmt.Sprintf(format, args...))
}

func (v *verifier) readConfiguration(ctx context.Context) error {
	var err error
	if v.digest, err = v.client.Resolve(ctx, v.ref); err != nil {
		return err
	}
	stream, err := readPackage(ctx, v.client, v.digest)
	if err != nil {
		return err
	}
	if err := stream.Decode(xpkg.KindConfiguration, &v.meta); err != nil {
		return err
	}
	v.stream = stream
	v.notOneAPI = cmp.Or(stream.Decode(xpv2.CompositeResourceDefinitionKind, &v.xrd), stream.Decode(xpv1.CompositionKind, &v.composition))
	return nil
}

// readRecord chooses the record. One Configuration may have been published under several tags, each with its own.
func (v *verifier) readRecord(ctx context.Context) error {
	attached, faults, err := records(ctx, v.client, v.digest)
	switch {
	case err != nil:
		return err
	case len(faults) > 0:
		return faults[0]
	case len(attached) == 0:
		return fmt.Errorf("no release record is attached to %s: cuegate did not publish it, or the tag has been moved", v.digest)
	}
	v.record = attached[0]
	for _, record := range attached {
		if record.Configuration.Digest != v.digest.DigestStr() {
			return fmt.Errorf("a record names the Configuration %s, but is attached to %s", record.Configuration.Digest, v.digest.DigestStr())
		}
		if record.Module.Digest != v.record.Module.Digest || record.Function.Digest != v.record.Function.Digest {
			return fmt.Errorf("the records attached to %s name different modules or functions", v.digest)
		}
		if tagOf(record.Configuration.Ref) == tagOf(v.ref.String()) {
			v.record = record
		}
	}
	recorded, err := v.holds(ctx, v.record.Configuration)
	asked, published := tagOf(v.ref.String()), tagOf(v.record.Configuration.Ref)
	switch {
	case err != nil:
		return err
	case isVersion(asked) && asked != published, v.digest.RegistryStr() == recorded.RegistryStr() && v.digest.RepositoryStr() != recorded.RepositoryStr():
		return fmt.Errorf("%s holds the Configuration that was published as %s", v.ref, v.record.Configuration.Ref)
	case v.digest.RegistryStr() != recorded.RegistryStr():
		v.notice("this is a copy of %s; the module and the function were verified where the record names them", v.record.Configuration.Ref)
	}
	return nil
}

// holds checks that a recorded reference still leads to its digest, and returns the two joined.
func (v *verifier) holds(ctx context.Context, recorded publish.Artifact) (name.Digest, error) {
	ref, err := v.client.Reference(recorded.Ref)
	if err != nil {
		return name.Digest{}, err
	}
	digest, err := v.client.Digest(ctx, ref)
	if err == nil && digest.String() != recorded.Digest {
		err = fmt.Errorf("%s is now %s, but the record names %s", ref, digest, recorded.Digest)
	}
	return ref.Context().Digest(recorded.Digest), err
}

// checkBundle checks all that there is to a Configuration with no module.
func (v *verifier) checkBundle() error {
	if module := v.meta.Annotations[moduleAnnotation]; module != "" {
		return fmt.Errorf("the Configuration is for module %s, but its record names no module", module)
	}
	return v.checkSteps()
}

// checkSteps checks that the Composition is for the XRD, and that Crossplane installs the function of each step.
func (v *verifier) checkSteps() error {
	composite := v.composition.Spec.CompositeTypeRef
	if composite.Kind != v.xrd.Spec.Names.Kind || !slices.ContainsFunc(v.xrd.Spec.Versions, func(version xpv2.CompositeResourceDefinitionVersion) bool {
		return version.Referenceable && composite.APIVersion == v.xrd.Spec.Group+"/"+version.Name
	}) {
		return fmt.Errorf("the Composition is for %s %s, which the XRD does not define", composite.APIVersion, composite.Kind)
	}
	installed := map[string]bool{v.meta.Annotations[functionNameAnnotation]: true}
	for _, dependency := range v.meta.Dependencies() {
		if functionName, err := xpkg.FunctionName(dependency.Package); err == nil {
			installed[functionName] = true
		}
	}
	for _, step := range v.composition.Spec.Pipeline {
		if !installed[step.FunctionRef.Name] {
			return fmt.Errorf("step %q runs the Function %q, and Crossplane gives that name to nothing in dependsOn", step.Step, step.FunctionRef.Name)
		}
	}
	return nil
}
