package artifact

import (
	"debug/elf"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/functionimage"
)

// rewrite replaces text in a release's Configuration, and moves its tag. If change is not nil, it attaches a record
// that names the new digest and is then changed, so that only the agreement of the parts gives the swap away.
func (b *bench) rewrite(record publish.Record, old, replacement string, change func(*publish.Record)) {
	stream := b.stream(record.Configuration.Ref)
	contains(b.t, stream, old)
	image := must(xpkg.Stream(strings.Replace(stream, old, replacement, 1)).Image(map[string]string{"rewritten": "yes"}))
	if err := remote.Write(must(name.ParseReference(record.Configuration.Ref)), image, b.Direct()...); err != nil {
		b.t.Fatal(err)
	}
	if change != nil {
		record.Configuration.Digest = must(image.Digest()).String()
		subject := must(name.NewDigest(record.Configuration.Pinned()))
		change(&record)
		must(oci.New(b.options()).Attach(b.t.Context(), subject, must(recordArtifact(record))))
	}
}

func TestVerifyCatchesEachSwap(t *testing.T) {
	asIs := func(*publish.Record) {}
	type scene struct {
		*bench
		libraries    *registrytest.Registry
		record, next publish.Record
	}
	for title, c := range map[string]struct {
		swap func(scene)
		want string
	}{
		"module":        {func(s scene) { s.retag(s.next.Module.Ref, s.record.Module.Ref) }, "module: "},
		"function":      {func(s scene) { s.retag(s.next.Function.Ref, s.record.Function.Ref) }, "function: "},
		"configuration": {func(s scene) { s.retag(s.next.Configuration.Ref, s.record.Configuration.Ref) }, "was published as"},
		"dependency": {func(s scene) {
			s.libraries.PushFiles(s.t, releasetest.Words.With(files{"more.txt": ""}), "v0.1.0")
		}, "dependencies: "},
		"no record": {func(s scene) { s.rewrite(s.record, "maximum: 10", "maximum: 99", nil) }, "no release record"},
		"another's record": {func(s scene) {
			must(oci.New(s.options()).Attach(s.t.Context(), must(name.NewDigest(s.record.Configuration.Pinned())), must(recordArtifact(s.next))))
		}, "record: "},
		"record's module": {func(s scene) {
			s.rewrite(s.record, "", "", func(r *publish.Record) { r.Module = s.next.Module })
		}, "the Composition pins example.com/greeter@v0.1.0"},
		"record's function": {func(s scene) {
			s.rewrite(s.record, "", "", func(r *publish.Record) { r.Function = s.next.Function })
		}, "but the Configuration names"},
		"record of a bundle": {func(s scene) {
			s.rewrite(s.record, "", "", func(r *publish.Record) { r.Module, r.Function = publish.Module{}, publish.Artifact{} })
		}, "names no module"},
		"xrd":          {func(s scene) { s.rewrite(s.record, "maximum: 10", "maximum: 99", asIs) }, "xrd: "},
		"module's pin": {func(s scene) { s.rewrite(s.record, s.record.Module.Digest, s.next.Module.Digest, asIs) }, "composition: "},
		"dependency's pin": {func(s scene) {
			s.rewrite(s.record, s.record.Module.Dependencies[0].Digest, s.next.Module.Digest, asIs)
		}, "pins other dependencies"},
		"functionRef":    {func(s scene) { s.rewrite(s.record, "name: acme-function-cuegate", "name: myorg-auto-ready", asIs) }, "composition: "},
		"range":          {func(s scene) { s.rewrite(s.record, ">=v1.0.0", ">=v1.1.0", asIs) }, "depends on the function at"},
		"dependsOn":      {func(s scene) { s.rewrite(s.record, "my_org/auto.ready", "other/ready", asIs) }, "nothing in dependsOn"},
		"step":           {func(s scene) { s.rewrite(s.record, "apiVersion: a/v1", "apiVersion: b/v1", asIs) }, "pipeline: "},
		"composite type": {func(s scene) { s.rewrite(s.record, "example.com/v1alpha1", "example.com/v2", asIs) }, "does not define"},
		"missing layer": {func(s scene) {
			binary := must(s.image(s.record.Function.Ref).Manifest()).Layers[2].Digest.Hex
			s.SetFault(registrytest.When(func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, binary) }, registrytest.Status(http.StatusNotFound)))
		}, "for linux/amd64"},
	} {
		t.Run(title, func(t *testing.T) {
			s := scene{bench: newBench(t, registrytest.Options{})}
			s.libraries, _ = withWords(t)
			module := releasetest.WordyGreeter.With(withPipeline)
			s.record = s.publish(module, "v0.1.0", func(r *Request) { r.Function.Tag = "v1.0.0" }).Record
			s.next = s.publish(module.With(files{"more.txt": ""}), "v0.1.1", func(r *Request) {
				r.Function = FunctionRequest{Tag: "v1.1.0", Binaries: must(functionimage.Read(releasetest.ELF(t, elf.EM_X86_64, elf.PT_LOAD)))}
			}).Record
			if faults := s.faults(s.record.Configuration.Ref); faults != "" {
				t.Fatalf("before the swap: %s", faults)
			}
			c.swap(s)
			contains(t, s.faults(s.record.Configuration.Ref), c.want)
		})
	}
}

func TestVerifyCatchesAnotherEmbeddedModule(t *testing.T) {
	other := newBench(t, registrytest.Options{})
	function := other.publish(releasetest.Greeter.With(files{"more.txt": ""}), "v0.1.0", embedding).Record.Function
	b := newBench(t, registrytest.Options{})
	r := b.publish(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Function.Ref = function.Ref })
	contains(t, b.faults(r.Record.Configuration.Ref), "module: the function holds example.com/greeter@v0.1.0 at")
}

func TestVerifyByDigestOrAlias(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	configuration := b.publish(releasetest.Greeter, "v0.1.0").Record.Configuration
	alias := strings.Replace(configuration.Ref, ":v0.1.0", ":stable", 1)
	b.retag(configuration.Ref, alias)
	if faults := b.faults(configuration.Pinned()) + b.faults(alias); faults != "" {
		t.Error(faults)
	}
}

func TestVerifyNeverPassesWhatItCannotRead(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	ref := b.publish(releasetest.Greeter, "v0.1.0").Record.Configuration.Ref
	before := len(b.Requests())
	b.faults(ref)
	for n := range len(b.Requests()) - before {
		b.SetFault(registrytest.After(n, registrytest.Status(http.StatusForbidden)))
		if verdict, err := Verify(t.Context(), b.options(), ref); !errors.Is(err, oci.ErrDenied) || !verdict.OK() {
			t.Errorf("denied after %d requests: %v, %+v", n, err, verdict.Checks)
		}
	}
}
