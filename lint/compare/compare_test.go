package compare_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/scaffold"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/compare"
)

func TestMain(m *testing.M) {
	os.Setenv("CUE_REGISTRY", "none")
	os.Exit(m.Run())
}

const definition = `
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: apps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: App, plural: apps}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [team]
            properties:
              team: {type: string, pattern: '^[a-z]{1,8}$'}
              size: {type: string, enum: [small, large], default: small}
              zone: {type: string, enum: [eu-1, us-2]}
              count: {type: integer, minimum: 0, maximum: 9}
              public: {type: boolean}
              tags: {type: object, additionalProperties: {type: string, minLength: 1}}
              hosts: {type: array, items: {type: string}}
              login: {type: object, properties: {password: {type: string, default: open-sesame-1}}}
          status:
            type: object
            properties: {id: {type: string}, url: {type: string}}
`

// composition takes the entries of resources, in flow style.
const composition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.com/v1, kind: App}
  mode: Pipeline
  pipeline:
  - step: compose
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources: [%s]
`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, dir string) *simulate.Module {
	t.Helper()
	targets, err := discover.Find(dir)
	check(t, err)
	m := simulate.NewRun(t.Context(), dir, lint.Options{CacheDir: t.TempDir()}, nil).Module(targets[0])
	check(t, m.LoadErr)
	return m
}

func composing(t *testing.T, resources string) *simulate.Module {
	t.Helper()
	return load(t, testtree.New(t, map[string]string{"xrd.yaml": definition, "composition.yaml": fmt.Sprintf(composition, resources)}))
}

// ported returns the module for a Composition, and its transform. Each pair of edits replaces the first text by the second.
func ported(t *testing.T, old *simulate.Module, edits ...string) (*simulate.Module, string) {
	t.Helper()
	files, lost, err := scaffold.FromXRD(old, "")
	check(t, err)
	if len(lost) > 0 {
		t.Fatalf("not carried over: %v", lost)
	}
	for _, name := range []string{"api.cue", "transform.cue"} {
		files[name] = []byte(strings.NewReplacer(edits...).Replace(string(files[name])))
	}
	dir := filepath.Join(t.TempDir(), "module")
	_, err = scaffold.Write("", dir, files)
	check(t, err)
	return load(t, dir), string(files["transform.cue"])
}

func from(path string, transforms ...string) string {
	return fmt.Sprintf("fromFieldPath: %q, transforms: [%s]", path, strings.Join(transforms, ", "))
}

func onText(settings string) string { return "{type: string, string: {" + settings + "}}" }

func toType(name string) string { return "{type: convert, convert: {toType: " + name + "}}" }

// textSources are the halves of patches that give a string.
var textSources = []string{
	from("metadata.name"), from("metadata.namespace"), from("metadata.uid"), from("metadata.labels[example.com/owner]"),
	from("spec.team"), from("spec.zone"), from("spec.hosts[0]"), from("spec.login.password"), from("status.id"),
	from("spec.zone") + ", policy: {fromFieldPath: Required}",
	from("status.id", onText(`type: Format, fmt: 'id/%s'`)) + ", policy: {fromFieldPath: Required}",
	from("spec.size", "{type: map, map: {small: s, large: l}}", onText(`type: Format, fmt: '"%s"'`)),
	from("spec.team", "{type: match, match: {patterns: [{type: literal, literal: ops, result: x}, {type: regexp, regexp: ^b, result: z}], fallbackTo: Input}}"),
	from("spec.zone", "{type: match, match: {patterns: [{type: literal, literal: eu-1, result: eu}], fallbackValue: other}}"),
	from("spec.count", "{type: math, math: {type: Multiply, multiply: 3}}", toType("string")),
	from("spec.count", "{type: math, math: {type: ClampMin, clampMin: 2}}", "{type: math, math: {type: ClampMax, clampMax: 5}}", onText("type: Format, fmt: '%vGi'")),
	from("spec.count", toType("bool"), toType("int64"), toType("string")), from("spec.public", toType("string")),
	from("spec.zone", onText(`type: Regexp, regexp: {match: '-(\d)', group: 1}`), toType("int64"), onText("type: Format, fmt: '%d'")),
	from("spec.zone", onText("type: TrimPrefix, trim: eu"), onText("type: TrimSuffix, trim: '2'"), onText("type: Replace, replace: {search: '-', replace: _}")),
	from("spec.team", onText("type: Convert, convert: ToUpper"), onText("type: Convert, convert: ToBase64"), onText("type: Convert, convert: FromBase64")),
	from("spec.team", onText("type: Convert, convert: ToSha1")), from("spec.zone", onText("type: Convert, convert: ToSha256")),
	from("spec.hosts", onText("type: Convert, convert: ToJson")), from("spec.hosts", onText("type: Join, join: {separator: ','}")),
	"type: CombineFromComposite, combine: {strategy: string, string: {fmt: '%[2]s.%[1]s'}, variables: [{fromFieldPath: spec.zone}, {fromFieldPath: spec.size}]}",
}

// textTargets overlap each other, the base and wholePatches.
var textTargets = []string{"metadata.name", "spec.a", "spec.new.deep.b", "spec.new.c", "spec.tags.owner", "spec.tags[a.b/c]", "spec.rules[0].host", "spec.rules[*].host", "spec.Spec.list"}

// wholePatches write maps and lists.
var wholePatches = []string{
	"{fromFieldPath: spec.tags, toFieldPath: spec.tags}",
	"{fromFieldPath: spec.tags, toFieldPath: spec.tags, policy: {toFieldPath: ForceMergeObjects}}",
	"{fromFieldPath: spec.tags, toFieldPath: spec.kept, policy: {toFieldPath: MergeObjects}}",
	"{fromFieldPath: metadata.annotations, toFieldPath: metadata.annotations}",
	"{fromFieldPath: spec.hosts, toFieldPath: spec.hosts, policy: {toFieldPath: ForceMergeObjectsAppendArrays}}",
}

var readinessChecks = []string{
	"", "{type: None}", "{type: NonEmpty, fieldPath: status.address}", "{type: MatchString, fieldPath: status.phase, matchString: Up}",
	"{type: MatchTrue, fieldPath: status.healthy}, {type: MatchCondition, matchCondition: {type: Synced, status: 'True'}}",
}

const network = `{name: network, base: {apiVersion: example.org/v1, kind: Network}, patches: [
  {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.id, toFieldPath: status.id},
  {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.host, toFieldPath: status.url}]}`

// server takes patches and readiness checks.
const server = `{name: server, base: {apiVersion: example.org/v1, kind: Server,
  spec: {a: base, tags: {owner: nobody}, kept: {key: base}, hosts: [first], rules: [{host: a}, {host: b}]}},
  patches: [%s], readinessChecks: [%s]}`

func flow(resources ...string) string {
	return strings.ReplaceAll(strings.Join(resources, ", "), "\n", "\n        ")
}

func TestTranslatedPatchesDoWhatTheFunctionDoes(t *testing.T) {
	const perComposition = 6
	random := rand.New(rand.NewPCG(21, 21))
	// Each source is used twice.
	sources := append(random.Perm(len(textSources)), random.Perm(len(textSources))...)
	for round := 0; len(sources) > 0; round++ {
		var patches []string
		for _, i := range sources[:min(perComposition, len(sources))] {
			target := textTargets[random.IntN(len(textTargets))]
			if strings.Contains(textSources[i], "Combine") {
				target = "spec.combined" // it takes no wildcard
			}
			patches = append(patches, fmt.Sprintf("{toFieldPath: %q, %s}", target, textSources[i]))
		}
		sources = sources[len(patches):]
		patches = append(patches, wholePatches[round%len(wholePatches)])
		random.Shuffle(len(patches), func(i, j int) { patches[i], patches[j] = patches[j], patches[i] })
		resources := flow(network, fmt.Sprintf(server, strings.Join(patches, ",\n"), readinessChecks[round%len(readinessChecks)]))
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			t.Parallel()
			old := composing(t, resources)
			module, transform := ported(t, old)
			for _, c := range module.Fixtures().Cases {
				if !c.Passed() {
					t.Errorf("its fixture fails: %+v %v\n%s", c.Outcome, c.Err, transform)
				}
			}
			if report := compare.Modules(old, module); len(report.Differences) > 0 || report.Specs < 10 || report.Inconclusive {
				t.Errorf("%s\n%s\n%+v", resources, transform, report)
			}
		})
	}
}

const (
	claim = `{name: data, base: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
  spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}}, readinessChecks: [{type: None}]}`
	secret = `{name: login, base: {apiVersion: v1, kind: Secret, stringData: {token: hunter2-hunter2}}, readinessChecks: [{type: None}]}`
)

func TestEachSlipOfAPortIsFound(t *testing.T) {
	patches := "{fromFieldPath: spec.zone, toFieldPath: spec.zone}, {fromFieldPath: spec.size, toFieldPath: spec.size}, {fromFieldPath: metadata.name, toFieldPath: spec.owner}"
	resources := flow(network, fmt.Sprintf(server, patches, ""), claim, secret)
	for name, c := range map[string]struct {
		edits []string
		// want has a part of each difference, as "effect: message spec when".
		want []string
	}{
		"a renamed key": {[]string{"resources: data:", "resources: volume:"}, []string{
			`deletes: resource "data" (PersistentVolumeClaim) is not composed, so Crossplane deletes the live object, and with it the data on its volume; its key seems to be renamed to "volume"`}},
		"a key that one value drops": {[]string{"resources: login: {", `resources: {if Spec.zone == _|_ || (Spec.zone & "eu-1") != _|_ {login: _login}}` + "\n_login: {"}, []string{
			`"zone":"us-2"} once its objects exist`}},
		"an immutable field": {[]string{`"fast"`, `"slow"`}, []string{`replaces: resource "data" (PersistentVolumeClaim): spec.storageClassName changes from "fast" to "slow"`}},
		"a default, which XRs that exist have stored": {[]string{`*"small" | "large"`, `"small" | *"large"`}, []string{
			"changes: the XRD: spec.size", `spec.size changes from "small" to "large" {"team":"acme"} as a new XR`}},
		"a name that was copied from a golden": {[]string{"Metadata.name", `[if Metadata.name != "" {"demo"}][0]`}, []string{`spec.owner changes from "xr" to "demo"`}},
		"the wrong field of a status":          {[]string{"atProvider.host", "atProvider.id"}, []string{`status.url changes from "network-host" to "network-id"`}},
		"the readiness of another object": {[]string{"*Observed.server.status", "*Observed.network.status"}, []string{
			`resource "server" (Server) is not ready, and was {"team":"acme"} when "network" stops being ready`}},
		"a narrower enum": {[]string{`"eu-1" | "us-2"`, `"eu-1"`}, []string{"breaks: the XRD: spec.zone", "breaks: the XR is rejected: spec.zone"}},
		"a secret":        {[]string{"hunter2-hunter2", "hunter3-hunter3"}, []string{"stringData.token changes"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			old := composing(t, resources)
			module, transform := ported(t, old, c.edits...)
			var got []string
			for _, d := range compare.Modules(old, module).Differences {
				got = append(got, fmt.Sprintf("%s: %s %s %s", d.Effect, d.Message, d.Spec, d.When))
			}
			if len(got) != len(c.want) {
				t.Fatalf("got %q\n%s", got, transform)
			}
			for i, want := range c.want {
				if !strings.Contains(got[i], want) || strings.Contains(got[i], "hunter") {
					t.Errorf("got  %s\nwant %s", got[i], want)
				}
			}
		})
	}
}
