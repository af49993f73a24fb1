package artifact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuelang.org/go/mod/module"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
	"github.com/cuegate/cuegate/publish"
)

func hosted(t *testing.T, service registrytest.Service) *bench {
	return newBench(t, registrytest.Options{Service: service, User: "user", Password: "token", Referrers: service == registrytest.ECR, ImmutableTags: true})
}

func TestEachService(t *testing.T) {
	needs := releasetest.Greeter.With(files{"needs.cue": "package greeter\n#Requires: crds: [{group: \"example.com\", kind: \"Widget\"}]\n"})
	for _, service := range []registrytest.Service{registrytest.Quay, registrytest.GHCR, registrytest.GitLab, registrytest.DockerHub, registrytest.ECR} {
		t.Run(string(service), func(t *testing.T) {
			t.Parallel()
			b := hosted(t, service)
			b.flat = service == registrytest.DockerHub
			if service == registrytest.ECR {
				b.Create("acme/example.com/greeter", "acme/function-cuegate", "acme/example.com/greeter/configuration")
			}
			previous := func(version string) *modules.Module {
				p := b.publisher()
				return must(p.Previous(t.Context(), must(p.Layout(module.MustNewVersion("example.com/greeter@v0", version), b.Host+"/acme", ""))))
			}
			if found := previous("v0.1.0"); found != nil {
				t.Errorf("before the first release there is %s", found.Version)
			}

			first := b.publish(needs, "v0.1.0")
			b.verified(first)
			again := b.publish(needs, "v0.1.0", func(r *Request) { r.Source.Commit = "later" })
			if diff := cmp.Diff([]publish.Record{first.Record}, b.records(again.Record.Configuration)); diff != "" {
				t.Errorf("after a repeat:\n%s", diff)
			}
			_, err := b.try(needs.With(files{"more.txt": ""}), "v0.1.0")
			refused(t, err, "more.txt (added)")

			if found := previous("v0.1.1"); found == nil || found.Digest.String() != first.Record.Module.Digest {
				t.Errorf("the base of the next release is %v", found)
			}
			b.verified(b.publish(needs.With(files{"more.txt": ""}), "v0.1.1"))
			if faults := b.faults(first.Record.Configuration.Pinned()); faults != "" {
				t.Error(faults)
			}
		})
	}
}

func TestARegistrySaysWhatItNeeds(t *testing.T) {
	_, err := hosted(t, registrytest.ECR).try(releasetest.Greeter, "v0.1.0")
	contains(t, fmt.Sprint(err), "The repository with name 'acme/example.com/greeter' does not exist",
		": acme/example.com/greeter, acme/function-cuegate, acme/example.com/greeter/configuration")

	_, err = hosted(t, registrytest.DockerHub).try(releasetest.Greeter, "v0.1.0")
	contains(t, fmt.Sprint((&Layout{}).Explain(err)), "denied", "pass --flat")
}

func TestADryRunCreatesNoRepository(t *testing.T) {
	b := hosted(t, registrytest.Quay)
	b.dryRun = true
	b.publish(releasetest.Greeter, "v0.1.0")
	if b.Exists("acme/example.com/greeter") || b.writes() > 0 {
		t.Errorf("it sent %v", b.Requests())
	}
}

func TestFlatNames(t *testing.T) {
	withWords(t)
	b := hosted(t, registrytest.DockerHub)
	b.flat = true
	r := b.publish(releasetest.WordyGreeter, "v0.1.0")
	fetcher := modules.New(modules.Options{Client: oci.New(b.options()), CUERegistry: r.install.cueRegistry})
	for _, name := range []string{r.Record.Module.Name, r.Record.Module.Dependencies[0].Name} {
		if _, err := fetcher.Root(t.Context(), name); err != nil {
			t.Errorf("with the function's CUE_REGISTRY %s: %v", r.install.cueRegistry, err)
		}
	}

	b.flat = false
	hub := must(b.publisher().Layout(module.MustParseVersion("example.com/greeter@v0.1.0"), "docker.io/acme", ""))
	for _, tag := range []name.Tag{hub.Module, hub.Configuration} {
		if strings.Count(tag.RepositoryStr(), "/") != 1 {
			t.Errorf("on Docker Hub: %s", tag)
		}
	}
}

func TestEmbeddedFunctionsHaveDistinctNames(t *testing.T) {
	for length := 1; length <= 70; length++ {
		prefix := "registry.example/" + strings.Repeat("p", length)
		names := map[string]bool{must(xpkg.FunctionName(prefix + "/" + SharedFunction)): true}
		for _, path := range []string{"a.example/web", "b.example/web"} {
			repository, err := (&Layout{prefix: prefix, Version: module.MustParseVersion(path + "@v0.1.0")}).embeddedFunction()
			if length > 56 {
				refused(t, err, "characters shorter")
				continue
			}
			name := must(xpkg.FunctionName(repository))
			if names[name] {
				t.Errorf("under %d characters, two functions are named %s", length, name)
			}
			names[name] = true
		}
	}
}

func TestBuildsFromSourceAcceptEachOther(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	r := b.publish(releasetest.Greeter, "v0.1.0", func(r *Request) { r.Function.Tag = sharedTag("devel", v1.Hash{Hex: "ffffffffffff"}) })
	var meta xpkg.MetaDocument
	if err := xpkg.Stream(b.stream(r.Record.Configuration.Ref)).Decode(xpkg.KindConfiguration, &meta); err != nil {
		t.Fatal(err)
	}
	if later, wanted := sharedTag("devel", v1.Hash{Hex: "000000000000"}), meta.Dependencies()[0].Version; !inRange(later, wanted) {
		t.Errorf("%s is not in %s", later, wanted)
	}
	contains(t, b.stream(r.Record.Configuration.Ref), "crossplane:\n    version: '"+CrossplaneV2+"'")
}

func TestPackagesNameTheirSource(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	from := func(remote string) func(*Request) { return func(r *Request) { r.Source.Repository = remote } }
	first := b.publish(releasetest.Greeter, "v0.1.0", from("git@git.example:acme/apis.git")).Record
	for _, part := range []publish.Artifact{first.Module.Artifact, first.Function, first.Configuration} {
		if got := sourceOf(must(remote.Get(must(name.ParseReference(part.Ref)), b.Direct()...)).Manifest); got != "https://git.example/acme/apis" {
			t.Errorf("%s has the source %q", part.Ref, got)
		}
	}
	if again := b.publish(releasetest.Greeter, "v0.1.0").Record; !cmp.Equal(first, again) {
		t.Errorf("from outside git it is %+v", again)
	}
	other := b.publish(releasetest.Greeter, "v0.2.0", from("ssh://git@git.example:2222/acme/other"))
	if other.Record.Function != first.Function {
		t.Error("another repository does not share the function")
	}
	b.verified(other)
}

func TestAReleaseOfAnotherVersionStands(t *testing.T) {
	b := newBench(t, registrytest.Options{})
	first := b.publish(releasetest.Greeter, "v0.1.0", func(r *Request) {
		r.Source.Builder = "v0.0.1"
		r.Function.Tag = "v0.0.1"
	})
	writes := b.writes()
	again := b.publish(releasetest.Greeter, "v0.1.0")
	if diff := cmp.Diff(string(must(first.Manifests(nil, ""))), string(must(again.Manifests(nil, "")))); diff != "" || !cmp.Equal(first.Record, again.Record) {
		t.Errorf("the record is now %+v\n%s", again.Record, diff)
	}
	_, err := b.try(releasetest.Greeter, "v0.1.0", embedding)
	refused(t, err, "published with other content")
	if b.writes() != writes {
		t.Error("it wrote")
	}

	b.rewrite(first.Record, "maximum: 10", "maximum: 11", func(*publish.Record) {})
	verdict := must(Verify(t.Context(), b.options(), first.Record.Configuration.Ref))
	if !verdict.OK() || !strings.Contains(strings.Join(verdict.Notices, ""), "only the XRD's names were verified") {
		t.Errorf("with a schema that this version words differently: %+v", verdict)
	}
}

func TestTheRuntimeConfigIsRestricted(t *testing.T) {
	evaluator := must(policy.NewEvaluator(policy.DefaultChecks(), nil))
	for _, install := range []installation{{}, {cueRegistry: "registry.example"}} {
		pod := install.runtimeConfig("login").DeploymentTemplate.Spec.Template.Spec
		results := evaluator.EvaluatePod(podsecurity.LevelVersion{Level: podsecurity.LevelRestricted, Version: podsecurity.LatestVersion()}, &metav1.ObjectMeta{}, &pod)
		if verdict := policy.AggregateCheckResults(results); !verdict.Allowed {
			t.Error(verdict.ForbiddenDetail())
		}
		hasCache := slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil })
		if pod.Containers[0].Resources.Limits.Memory().IsZero() || hasCache != (install.cueRegistry != "") {
			t.Errorf("got %+v", pod)
		}
	}
}
