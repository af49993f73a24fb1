package artifact

import (
	"debug/elf"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/crossplane/pipeline"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/internal/functionimage"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

type files = releasetest.Files

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench is a registry to publish to.
type bench struct {
	*registrytest.Registry
	t      *testing.T
	dryRun bool
	flat   bool
	log    []string
}

func newBench(t *testing.T, options registrytest.Options) *bench {
	return &bench{Registry: registrytest.New(t, options), t: t}
}

// withWords starts the registry that CUE_REGISTRY names, with the library in it.
func withWords(t *testing.T) (*registrytest.Registry, registrytest.Module) {
	libraries := registrytest.New(t, registrytest.Options{})
	t.Setenv("CUE_REGISTRY", libraries.CUERegistry())
	return libraries, libraries.PushFiles(t, releasetest.Words, "v0.1.0")
}

func (b *bench) options() oci.Options {
	return oci.Options{CacheDir: b.t.TempDir(), Attempts: 1, Logins: []credential.Login{{Host: b.Host, User: "user", Token: "token"}}}
}

func (b *bench) publisher() *Publisher {
	progress := func(format string, args ...any) { b.log = append(b.log, fmt.Sprintf(format, args...)) }
	return &Publisher{Client: oci.New(b.options()), Progress: progress, DryRun: b.dryRun, Flat: b.flat}
}

// try publishes with a new cache, from a new folder.
func (b *bench) try(module files, version string, changes ...func(*Request)) (*Release, error) {
	p := b.publisher()
	folder := must(modpack.Open(releasetest.Write(b.t, module), version))
	request := Request{Folder: folder, Layout: must(p.Layout(folder.Version, b.Host+"/Acme/", "")), Source: publish.Source{Tag: version, Builder: builder()}}
	request.Function.Binaries = must(functionimage.Read(releasetest.ELF(b.t, elf.EM_X86_64)))
	for _, change := range changes {
		change(&request)
	}
	r, err := p.Build(b.t.Context(), request)
	if err != nil {
		return nil, err
	}
	return r, p.Push(b.t.Context(), r)
}

func (b *bench) publish(module files, version string, changes ...func(*Request)) *Release {
	b.t.Helper()
	r, err := b.try(module, version, changes...)
	if err != nil {
		b.t.Fatal(err)
	}
	return r
}

// faults returns what verify finds wrong, as "subject: fault" lines.
func (b *bench) faults(ref string) string {
	b.t.Helper()
	verdict, err := Verify(b.t.Context(), b.options(), ref)
	if err != nil {
		b.t.Fatal(err)
	}
	var lines string
	for _, check := range verdict.Checks {
		if check.Fault != "" {
			lines += check.Subject + ": " + check.Fault + "\n"
		}
	}
	return lines
}

func (b *bench) verified(r *Release) {
	b.t.Helper()
	if faults := b.faults(r.Record.Configuration.Ref); faults != "" {
		b.t.Error(faults)
	}
}

// writes counts the requests so far that could change the registry.
func (b *bench) writes() int {
	return len(slices.DeleteFunc(b.Requests(), func(r string) bool { return strings.HasPrefix(r, "GET") || strings.HasPrefix(r, "HEAD") }))
}

func (b *bench) image(ref string) v1.Image {
	return must(remote.Image(must(name.ParseReference(ref)), b.Direct()...))
}

func (b *bench) stream(ref string) string { return string(must(xpkg.Read(b.image(ref)))) }

func (b *bench) records(subject publish.Artifact) []publish.Record {
	found, faults, err := records(b.t.Context(), oci.New(b.options()), must(name.NewDigest(subject.Pinned())))
	if err := errors.Join(append(faults, err)...); err != nil {
		b.t.Fatal(err)
	}
	return found
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func refused(t *testing.T, err error, wants ...string) {
	t.Helper()
	if !errors.Is(err, ErrRefused) {
		t.Fatalf("got %v, want a refusal", err)
	}
	contains(t, err.Error(), wants...)
}

func embedding(r *Request) { r.Function.Embed = true }

var withPipeline = files{"pipeline.cue": `package greeter
#Pipeline: {
	environmentConfigs: ["defaults"]
	after: [{step: "ready", package: "registry.example/my_org/auto.ready", version: ">=v0.5.0", input: {apiVersion: "a/v1", kind: "Input"}}]
}`}

func TestRelease(t *testing.T) {
	libraries, words := withWords(t)
	for _, options := range []registrytest.Options{{Referrers: true}, {User: "user", Password: "token", Tokens: true}} {
		b := newBench(t, options)
		module := releasetest.WordyGreeter.With(withPipeline)
		r := b.publish(module, "v0.1.0", func(r *Request) {
			r.Function.Tag, r.Environment.Selectors = "v1.4.0", []pipeline.Selector{must(pipeline.ParseSelector("team=metadata.namespace"))}
		})
		record := r.Record
		want := []string{
			b.Host + "/acme/example.com/greeter:v0.1.0", b.Host + "/acme/function-cuegate:v1.4.0", b.Host + "/acme/example.com/greeter/configuration:v0.1.0",
		}
		if diff := cmp.Diff(want, []string{record.Module.Ref, record.Function.Ref, record.Configuration.Ref}); diff != "" {
			t.Error(diff)
		}
		stream := b.stream(record.Configuration.Ref)
		contains(t, stream, "cuegate.dev/function-digest: "+record.Function.Digest, `
  dependsOn:
  - function: xpkg.crossplane.io/crossplane-contrib/function-environment-configs
    version: '>=v0.7.2'
  - function: `+b.Host+`/acme/function-cuegate
    version: '>=v1.4.0'
  - function: registry.example/my_org/auto.ready
    version: '>=v0.5.0'
`, `
  pipeline:
  - functionRef:
      name: crossplane-contrib-function-environment-configs
    input:
      apiVersion: environmentconfigs.fn.crossplane.io/v1beta1
      kind: Input
      spec:
        environmentConfigs:
        - ref:
            name: defaults
          type: Reference
        - selector:
            matchLabels:
            - key: team
              type: FromCompositeFieldPath
              valueFromFieldPath: metadata.namespace
            mode: Single
          type: Selector
    step: function-environment-configs
  - functionRef:
      name: acme-function-cuegate
    input:
      apiVersion: acme-function-cuegate.cuefn.meigma.io/v1beta1
      dependencyDigests:
        example.com/words@v0.1.0: `+words.Digest+`
      expectedDigest: `+record.Module.Digest+`
      kind: Input
      module: example.com/greeter@v0.1.0
    step: cuegate
  - functionRef:
      name: myorg-auto-ready
`)
		for _, subject := range []publish.Artifact{record.Configuration, record.Function} {
			if diff := cmp.Diff([]publish.Record{record}, b.records(subject)); diff != "" {
				t.Errorf("attached to %s:\n%s", subject.Ref, diff)
			}
		}
		contains(t, string(must(r.Manifests([]byte("kind: ClusterRole\n"), "login"))),
			"kind: ClusterRole\n---\n", "value: example.com/words="+libraries.CUERegistry()+","+b.Host+"/acme+insecure\n",
			"secretName: login", "package: "+record.Function.Ref+"\n", "package: "+record.Configuration.Ref+"\n")
		b.verified(r)
	}
}

func TestSameContentIsANoOp(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	first := b.publish(releasetest.Greeter, "v0.1.0")
	writes := b.writes()
	again := b.publish(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Source.Commit = "later" })
	if diff := cmp.Diff(first.Record, again.Record); diff != "" || b.writes() != writes {
		t.Errorf("%d more writes\n%s", b.writes()-writes, diff)
	}
	next := b.publish(releasetest.Greeter, "v0.1.1")
	if next.Record.Function != first.Record.Function || len(b.records(next.Record.Function)) != 2 {
		t.Error("two releases do not share one function that carries both records")
	}
}

func TestOtherContentIsRefused(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	tagged := func(r *Request) { r.Function.Tag = "v1.0.0" }
	first := b.publish(releasetest.Greeter.With(files{"old.txt": ""}), "v0.1.0", tagged)
	writes := b.writes()

	_, err := b.try(releasetest.Greeter.With(files{"greeting.cue": "package greeter\n_greeting: \"hi\"\n", "new.txt": ""}), "v0.1.0", tagged)
	refused(t, err, first.Record.Module.Ref, ": greeting.cue (changed), new.txt (added), old.txt (removed);")

	_, err = b.try(releasetest.Greeter.With(files{"old.txt": ""}), "v0.1.0", tagged, func(r *Request) { r.CompositionName = "other" })
	refused(t, err, first.Record.Configuration.Ref, ": the Composition in package.yaml (changed);")

	_, err = b.try(releasetest.Greeter, "v0.2.0", tagged, func(r *Request) {
		r.Function.Binaries = must(functionimage.Read(releasetest.ELF(t, elf.EM_X86_64, elf.PT_LOAD), releasetest.ELF(t, elf.EM_AARCH64)))
	})
	refused(t, err, ": cuegate-function (changed), linux/arm64 (added);", "--function-ref "+first.Record.Function.Ref)

	_, err = b.try(releasetest.Greeter, "v0.2.0", func(r *Request) { r.KeepModule = true })
	refused(t, err, "--publish-module")
	if b.writes() != writes {
		t.Errorf("%d requests wrote before a refusal", b.writes()-writes)
	}
}

func TestForbiddenIsNotAbsent(t *testing.T) {
	for _, path := range []string{"/greeter/manifests/", "/function-cuegate/manifests/", "/configuration/manifests/"} {
		b := newBench(t, registrytest.Options{})
		reads := func(r *http.Request) bool { return r.Method != http.MethodPut && strings.Contains(r.URL.Path, path) }
		b.SetFault(registrytest.When(reads, registrytest.Status(http.StatusForbidden)))
		if _, err := b.try(releasetest.Greeter, "v0.1.0"); !errors.Is(err, oci.ErrDenied) || b.writes() > 0 {
			t.Errorf("%s: got %v after %d writes", path, err, b.writes())
		}
	}
}

func TestDryRun(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	b.dryRun = true
	planned := b.publish(releasetest.Greeter, "v0.1.0")
	b.SetFault(registrytest.Status(http.StatusServiceUnavailable))
	blind := b.publish(releasetest.Greeter, "v0.1.0")
	contains(t, strings.Join(b.log, "\n"), "the module holds 5 files:\n  api.cue\n  cue.mod/module.cue\n", "would push module", "not compared with what is published")
	if b.writes() > 0 {
		t.Errorf("a dry run wrote: %v", b.Requests())
	}
	b.SetFault(nil)
	b.dryRun = false
	if pushed := b.publish(releasetest.Greeter, "v0.1.0"); !cmp.Equal(pushed.Record, planned.Record) || !cmp.Equal(pushed.Record, blind.Record) {
		t.Errorf("planned %+v, pushed %+v", planned.Record, pushed.Record)
	}
}

func TestEmbedded(t *testing.T) {
	libraries, _ := withWords(t)
	b := newBench(t, registrytest.Options{})
	r := b.publish(releasetest.WordyGreeter, "v0.1.0", embedding)
	contains(t, b.stream(r.Record.Configuration.Ref), "version: "+r.Record.Function.Digest)
	manifests := string(must(r.Manifests(nil, "")))
	if contains(t, manifests, "package: "+r.Record.Function.Pinned()); strings.Contains(manifests, "CUE_REGISTRY") {
		t.Errorf("the function is given a registry:\n%s", manifests)
	}
	libraries.Close()
	b.verified(r)
}

func TestExistingFunction(t *testing.T) {
	theirs := newBench(t, registrytest.Options{})
	function := theirs.publish(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Function.Tag = "v1.2.0" }).Record
	repo, digest := theirs.Host+"/acme/function-cuegate", function.Function.Digest
	for _, tag := range []string{"latest", "v1.10.0", "v2"} {
		theirs.retag(function.Function.Ref, repo+":"+tag)
	}
	theirs.SetFault(registrytest.When(func(r *http.Request) bool { return r.Method == http.MethodPost || r.Method == http.MethodPut },
		registrytest.Status(http.StatusForbidden)))

	for _, c := range []struct {
		asked        FunctionRequest
		ref, version string
	}{
		{FunctionRequest{Ref: repo + ":v1.2.0"}, ":v1.2.0", "'>=v1.2.0'"},
		{FunctionRequest{Ref: repo + ":v1.2.0", Pin: true}, ":v1.2.0", digest},
		{FunctionRequest{Ref: repo + ":v1.2.0@" + digest}, ":v1.2.0", "'>=v1.2.0'"},
		{FunctionRequest{Ref: repo + "@" + digest}, "@" + digest, digest},
		{FunctionRequest{Ref: repo + ":latest"}, ":latest", digest},
		{FunctionRequest{Ref: repo}, ":v1.10.0", "'>=v1.10.0'"},
		{FunctionRequest{Ref: repo, Range: "<v1.5.0", Name: "by-hand"}, ":v1.2.0", "<v1.5.0"},
	} {
		b := newBench(t, registrytest.Options{})
		r := b.publish(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Function = c.asked })
		if want := (publish.Artifact{Ref: repo + c.ref, Digest: digest}); r.Record.Function != want {
			t.Errorf("%+v gives %+v", c.asked, r.Record.Function)
		}
		contains(t, b.stream(r.Record.Configuration.Ref), "- function: "+repo+"\n    version: "+c.version+"\n")
		contains(t, strings.Join(b.log, "\n"), "the record is not attached to the function")
		b.verified(r)
	}

	for want, asked := range map[string]FunctionRequest{
		"does not exist":          {Ref: repo + ":v9.0.0"},
		"no version in the range": {Ref: repo, Range: ">=v3.0.0"},
		"is not in the range":     {Ref: repo + ":v1.2.0", Range: ">=v1.3.0"},
		"not a Function package":  {Ref: function.Configuration.Ref},
	} {
		b := newBench(t, registrytest.Options{})
		_, err := b.try(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Function = asked })
		if contains(t, fmt.Sprint(err), want); b.writes() > 0 {
			t.Errorf("%+v: it wrote", asked)
		}
	}
}

// retag points a tag at what another reference holds, in any repository.
func (b *bench) retag(from, to string) {
	descriptor := must(remote.Get(must(name.ParseReference(from)), b.Direct()...))
	if err := remote.Push(must(name.ParseReference(to)), descriptor, b.Direct()...); err != nil {
		b.t.Fatal(err)
	}
}

func TestPrevious(t *testing.T) {
	tags := []string{"v0.9.0", "v1.10.0", "v1.2.0", "v1.11.0-rc.1", "v1.10", "latest", "sha256-00", "v2.0.0"}
	for version, want := range map[string]string{"v1.11.0": "v1.10.0", "v1.2.1": "v1.2.0", "v1.2.0": "v0.9.0", "v0.1.0": ""} {
		if got := previous(tags, version); got != want {
			t.Errorf("before %s: got %q, want %q", version, got, want)
		}
	}
	if got := previous([]string{"v1.0.0-rc.1"}, "v1.0.0"); got != "v1.0.0-rc.1" {
		t.Errorf("with only a pre-release: %q", got)
	}
	for step, want := range map[[2]string]bool{
		{"v1.2.0", "v1.2.1"}: false, {"v1.2.0", "v1.3.0"}: false, {"v1.2.0", "v1.3.0-rc.1"}: false, {"v0.2.0", "v0.2.1"}: false,
		{"v1.2.0", "v2.0.0"}: true, {"v0.2.0", "v0.3.0"}: true, {"v0.2.0", "v1.0.0"}: true, {"v1.0.0-rc.1", "v1.0.0"}: true,
	} {
		if MayBreak(step[0], step[1]) != want {
			t.Errorf("MayBreak%v is %v", step, !want)
		}
	}
}

func TestSharedTag(t *testing.T) {
	digest := v1.Hash{Hex: "0123456789abcdef"}
	for version, want := range map[string]string{
		"v1.2.3":       "v1.2.3",
		"v1.2.3-rc.1":  "v1.2.3-rc.1",
		"v1.2.3+dirty": "v1.2.3-devel.g0123456789ab",
		"devel":        "v0.0.0-devel.g0123456789ab",

		"v0.0.0-20260102030405-abcdefabcdef+dirty": "v0.0.0-20260102030405-abcdefabcdef.g0123456789ab",
	} {
		if got := sharedTag(version, digest); got != want || !inRange(got, ">="+got) {
			t.Errorf("%s gives %s, want %s", version, got, want)
		}
	}
}
