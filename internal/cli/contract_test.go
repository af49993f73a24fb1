package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/registry/credential"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

// operatorTransform has its image on line 7, and --legacy on line 10.
const operatorTransform = `package app

out: input: {spec: #Spec, metadata: {name: string, namespace?: string}}
out: resources: pod: ready: "Ready"
out: resources: pod: object: {apiVersion: "v1", kind: "Pod", spec: containers: [{
	name:  "manager"
	image: "IMAGE"
	args: [
		"--namespace=a",
		"--legacy",
	]
}, {
	name:  "proxy"
	image: "HOST/third-party/proxy:v1"
	args: ["--upstream=a"]
}]}
`

const (
	withLegacy    = "requires: {containers: [{args: {accepted: [--namespace, --legacy]}}]}\n"
	withoutLegacy = "requires: {containers: [{args: {accepted: [--namespace]}}]}\n"
)

// imageSite is a registry that demands a login, and a module that runs an image from it.
type imageSite struct {
	*registrytest.Registry
	t   *testing.T
	dir string
	// consumer and publisher are the variables of two machines.
	consumer, publisher []string
}

func newImageSite(t *testing.T, referrers bool) *imageSite {
	t.Parallel()
	s := &imageSite{Registry: registrytest.New(t, registrytest.Options{User: "u", Password: "p", Referrers: referrers}), t: t, dir: t.TempDir()}
	s.publisher = []string{"DOCKER_CONFIG=" + s.DockerConfig(t)}
	s.consumer = append(slices.Clone(s.publisher), "CUE_CACHE_DIR="+t.TempDir())
	s.write("cue.mod/module.cue", "module: \"example.com/app@v0\"\nlanguage: version: \"v0.16.0\"\n")
	s.write("api.cue", "package app\n\n#API: {group: \"example.com\", version: \"v1\", kind: \"App\", plural: \"apps\"}\n#Spec: tag: *\"v1\" | \"v2\" | \"v3\"\n")
	s.write("tests/basic.txtar", "-- xr.yaml --\nmetadata: {name: demo, namespace: team}\nspec: {}\n-- want.cue --\nresources: {}\n")
	s.write(".cuegate.yaml", "contracts: {images: [\"HOST/platform/*\"]}\n")
	return s
}

func (s *imageSite) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o755))
	s.must(os.WriteFile(path, []byte(strings.ReplaceAll(text, "HOST", s.Host)), 0o644))
}

func (s *imageSite) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// release pushes a new image under a tag, with a contract unless that is "", and returns its digest.
func (s *imageSite) release(tag, contract string) string {
	s.t.Helper()
	image, err := random.Image(8, 1)
	s.must(err)
	s.must(remote.Write(s.Ref(s.t, "platform/operator:"+tag), image, s.Direct()...))
	if contract != "" {
		s.attach(":"+tag, contract)
	}
	digest, err := image.Digest()
	s.must(err)
	return digest.String()
}

func (s *imageSite) image(version string) string { return s.Host + "/platform/operator" + version }

func (s *imageSite) attach(version, contract string) {
	s.t.Helper()
	s.write("upstream.yaml", contract)
	s.expect(cuegate(s.t, s.dir, s.publisher, "contract", "push", "-f", "upstream.yaml", s.image(version)), 0,
		"attached upstream.yaml to "+s.image(version)+"\n"+s.image("@sha256:"))
}

// check checks the module with a version of the image, and returns the requests that this made too.
func (s *imageSite) check(version string, args ...string) (outcome, []string) {
	s.t.Helper()
	s.write("transform.cue", strings.Replace(operatorTransform, "IMAGE", s.image(version), 1))
	before := len(s.Requests())
	got := cuegate(s.t, s.dir, s.consumer, append([]string{"check"}, args...)...)
	requests := s.Requests()[before:]
	if slices.ContainsFunc(requests, func(request string) bool { return strings.Contains(request, "third-party") }) {
		s.t.Errorf("an image outside contracts.images was asked about: %q", requests)
	}
	return got, requests
}

func (s *imageSite) expect(got outcome, code int, parts ...string) {
	s.t.Helper()
	if text := got.stdout + got.stderr; got.code != code || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		s.t.Errorf("want exit code %d and %q, got %d:\n%s", code, parts, got.code, text)
	}
}

func (s *imageSite) checks(version string, args []string, asks bool, code int, parts ...string) {
	s.t.Helper()
	got, requests := s.check(version, args...)
	if s.expect(got, code, parts...); asks != (len(requests) > 0) {
		s.t.Errorf("check %s %q made the requests %q", version, args, requests)
	}
}

var refresh, offline = []string{"--refresh"}, []string{"--offline"}

func TestContractNewTagTurnsTheRemovedFlagRed(t *testing.T) {
	for name, referrers := range map[string]bool{"referrers API": true, "fallback tag": false} {
		t.Run(name, func(t *testing.T) {
			s := newImageSite(t, referrers)
			s.release("v1", withLegacy)
			s.release("v2", withoutLegacy)
			s.checks(":v1", nil, true, 0)
			s.checks(":v2", nil, true, 1, "transform.cue:10:3: error:", "the flag --legacy, which the contract of "+s.image(":v2"), "[component/flag-unknown]", "1 error")
			if got := cuegate(t, s.dir, s.publisher, "contract", "pull", s.image(":v2")); got != (outcome{stdout: withoutLegacy}) {
				t.Errorf("pulled %+v", got)
			}
		})
	}
}

func TestContractAnswersAreCached(t *testing.T) {
	s := newImageSite(t, true)
	pinned := "@" + s.release("v1", withLegacy)
	s.checks(":v1", offline, false, 2, s.image(":v1")+": not in the cache", "[component/unchecked]")
	s.checks(pinned, nil, true, 0)
	s.checks(":v1", nil, true, 0)

	s.attach(pinned, withoutLegacy)
	s.release("v1", withoutLegacy)
	s.checks(":v1", nil, false, 0)
	s.checks(":v1", refresh, true, 1, "--legacy")
	s.checks(":v1", offline, false, 1, "--legacy")
	s.checks(":v1"+pinned, refresh, false, 0)

	s.expect(cuegate(t, s.dir, s.consumer, "contract", "pull", "--offline", s.image(pinned)), 0, withLegacy)
	s.expect(cuegate(t, s.dir, s.consumer, "contract", "pull", s.image(pinned)), 0, withoutLegacy)
	s.checks(pinned, nil, false, 1, "--legacy")
}

func TestContractTroubleIsNoSilentPass(t *testing.T) {
	s := newImageSite(t, false)
	s.checks(":v1", nil, true, 1, "transform.cue:7:", s.image(":v1")+": not found", "[component/image]")
	s.checks(":v 1", nil, false, 1, "is not the name of an image")

	digest := s.release("v1", "")
	s.checks(":v1", nil, true, 0, "no contract is attached to "+s.image(":v1"))
	s.checks(":v1", offline, false, 0, "no contract is attached")
	s.expect(cuegate(t, s.dir, s.publisher, "contract", "pull", s.image(":v1")), 1, "no contract is attached to "+s.image(":v1"))

	client := oci.New(oci.Options{CacheDir: t.TempDir(), Logins: []credential.Login{{Host: s.Host, User: "u", Token: "p"}}})
	_, err := client.Attach(t.Context(), s.Ref(t, "platform/operator:v1").Context().Digest(digest), imagecontract.Artifact([]byte("requires: {flags: []}")))
	s.must(err)
	s.checks(":v1", refresh, true, 1, "transform.cue:7:", s.image(":v1")+": its contract cannot be used", "unknown field requires.flags")

	s.SetFault(registrytest.Status(http.StatusForbidden))
	s.checks(":v1", refresh, true, 2, "cannot get the contract of "+s.image(":v1"), "denied")
}

func TestContractPushRefuses(t *testing.T) {
	s := newImageSite(t, true)
	s.write(imagecontract.FileName, "requires:\n  secrets: [{nam: a}]\n")
	s.expect(cuegate(t, s.dir, s.publisher, "contract", "push", s.image(":v1")), 1, imagecontract.FileName+":2:", `did you mean "name"?`)
	if requests := s.Requests(); len(requests) > 0 {
		t.Errorf("a broken file caused %q", requests)
	}
	s.write(imagecontract.FileName, withLegacy)
	s.expect(cuegate(t, s.dir, s.publisher, "contract", "push", s.image(":v1")), 2, "push the image before its contract")
	s.expect(cuegate(t, s.dir, s.publisher, "contract", "push", s.image("")), 2, "is not an OCI reference")
}

func TestContractOfAnImageIsMergedAndNeededWhereItRuns(t *testing.T) {
	s := newImageSite(t, true)
	s.release("v1", "requires: {secrets: [{name: a}, {name: b}], containers: [{name: manager, env: [X]}, {name: proxy, env: [Z]}]}")
	s.write(imagecontract.FileName, "requires: {secrets: [{name: b}, {name: c}]}")
	s.checks(":v1", nil, true, 1, `Secret "a" in the namespace "team"`, `Secret "b"`, `Secret "c"`, "variable X", "4 errors")

	s.must(os.Remove(filepath.Join(s.dir, imagecontract.FileName)))
	s.release("v2", "requires: {containers: [{name: other, env: [X]}]}")
	s.checks(":v2", nil, true, 0, `selects container "manager"`)
}

func TestContractOfAGeneratedImageIsNeverAskedFor(t *testing.T) {
	s := newImageSite(t, true)
	s.release("v1", withLegacy)
	s.release("v2", withoutLegacy)
	got, requests := s.check(`:\(out.input.spec.tag)`, "--search", "deep")
	s.expect(got, 0)
	asked := func(tag string) bool { return slices.Contains(requests, "GET /v2/platform/operator/manifests/"+tag) }
	if !asked("v1") || asked("v2") || asked("v3") {
		t.Errorf("the requests were %q", requests)
	}
}

func TestContractIsAttachedToWhatIsPublished(t *testing.T) {
	s := newReleaseSite(t)
	module := releasetest.Greeter.With(releasetest.Files{
		"requires.cue":         "package greeter\n\n#Requires: secrets: [{name: \"token\"}, {name: \"*-tls\"}]\n",
		imagecontract.FileName: "requires: {crds: [{group: example.com, kind: Greeter}], secrets: [{name: token, keys: [a]}]}\n",
	})
	published := s.publish(module, 0, "v0.1.0", "--format", "json")
	s.says(published.stderr, `not attached: Secret "*-tls"`)
	record := s.record(published)
	want := "requires:\n  crds:\n  - group: example.com\n    kind: Greeter\n  secrets:\n  - keys:\n    - a\n    name: token\n"
	if got := s.run(nil, 0, "contract", "pull", record.Configuration.Ref).stdout; got != want {
		t.Errorf("the Configuration's contract is:\n%s", got)
	}
	s.says(s.run(nil, 0, "contract", "pull", record.Function.Ref).stdout, "--render-timeout")

	plain := s.record(s.publish(releasetest.Greeter, 0, "v0.2.0", "--format", "json"))
	s.says(s.run(nil, 1, "contract", "pull", plain.Configuration.Ref).stderr, "no contract is attached")

	// A base that brings its own program may have other flags.
	s.run(nil, 0, "publish-function", "--package", s.Host+"/own:v1.0.0")
	s.says(s.run(nil, 0, "contract", "pull", s.Host+"/own:v1.0.0").stdout, "--render-timeout")
	s.env = nil
	s.run(nil, 0, "publish-function", "--package", s.Host+"/based:v1.0.0", "--runtime-image", s.Host+"/own:v1.0.0")
	s.run(nil, 1, "contract", "pull", s.Host+"/based:v1.0.0")
}
