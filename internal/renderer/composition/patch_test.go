package composition

import (
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/external"
)

const patchedThing = `resources:
- name: thing
  base:
    apiVersion: example.org/v1
    kind: Thing
    spec:
      fixed: text
      size: 1
  patches:
`

func TestAFieldLeadsToItsPatchElseItsBase(t *testing.T) {
	s := pipelineOf(t, patchStep(patchedThing+`  - fromFieldPath: spec.size
  - fromFieldPath: spec.tags
    toFieldPath: spec.made.tags
  - fromFieldPath: spec.absent
    toFieldPath: spec.region
  - fromFieldPath: status.id
    toFieldPath: spec.id
  - {type: ToCompositeFieldPath, fromFieldPath: status.id}
  - {fromFieldPath: status.unwritten, toFieldPath: spec.never}`))
	result := s.succeed(s.input(`{size: 3, tags: {a: b}}`))
	for field, line := range map[string]string{
		"spec.fixed": "fixed: text", "spec.size": "fromFieldPath: spec.size", "spec.made.tags.a": "spec.made.tags", "spec.made": "spec.made.tags",
		"spec.region": "spec.region", "spec.other": "spec:", "spec": "spec:",
	} {
		s.wantLine(result.Place(inThing(field)), line)
	}
	s.wantLine(result.Place(fieldpath.New("resources", "thing")), "name: thing")
	// The status comes with a later reconcile, and the spec does not.
	wantUnknown(t, result, map[string]bool{"spec.id": true, "spec.never": false, "spec.region": false})
}

func TestInvalidPatchesAreFoundWithNoRender(t *testing.T) {
	for patch, want := range map[string]string{
		`{type: PatchSet, patchSetName: common}`:                                 `no patch set "common"`,
		`{fromFieldPth: a}`:                                                      "fromFieldPath",
		`{fromFieldPath: a, transforms: [{type: string, string: {fmt: a}}]}`:     "type is required",
		`{fromFieldPath: a, policy: {mergeOptions: {keepMapValues: true}}}`:      "mergeOptions",
		`{type: CombineFromComposite, toFieldPath: a}`:                           "combine is required",
		`{fromFieldPath: a, transforms: [{type: math, math: {type: ClampMin}}]}`: "clampMin is required",
	} {
		s := pipelineOf(t, patchStep(patchedThing+"  - "+patch))
		if len(s.Problems()) != 1 || !strings.Contains(s.Problems()[0].Message, want) {
			t.Errorf("%s: got %+v", patch, s.Problems())
			continue
		}
		s.wantLine(s.fail(s.input(`{}`)).Place, patch)
	}
}

func TestModeResourcesHasIntegersAndDefaults(t *testing.T) {
	const patches = patchedThing + `  - fromFieldPath: spec.size
    transforms: [{type: string, string: {TYPE fmt: "%dGi"}}]
  readinessChecks: [{type: MatchInteger, fieldPath: status.up, matchInteger: 1}]`
	native := parse(t, "composition.yaml", head+indented(strings.Replace(patches, "TYPE", "", 1), 2), Surroundings{})
	function := pipelineOf(t, patchStep(strings.Replace(patches, "TYPE", "type: Format,", 1)))
	in := native.input(`{size: 20}`)
	in.Observed = map[string]renderer.Object{"thing": object(t, `{status: {up: 1}}`)}
	for _, test := range []struct {
		subject
		want string
	}{{native, `[true,"20Gi","Ready"]`}, {function, `[false,"%!d(float64=20)Gi","Unspecified"]`}} {
		resource := test.succeed(in).Resources["thing"]
		wantJSON(t, []any{test.Legacy(), fieldpath.Text(resource.Object, "spec", "size"), resource.Ready}, test.want)
	}
}

func TestTheEnvironmentOfCrossplane1ReachesAPipeline(t *testing.T) {
	const environment = "  environment:\n    defaultData: {zone: north}\n    patches: [{fromFieldPath: spec.size, toFieldPath: size}]\n"
	text := head + environment + "  pipeline:\n" + templateStep("render", readEnvironment+thing+"spec: [{{ $env.zone }}, {{ $env.size }}]")
	s := parse(t, "composition.yaml", text, Surroundings{})
	wantJSON(t, specOfThing(s.succeed(s.input(`{size: 2}`))), `["north",2]`)
}

func TestAClaimBecomesItsComposite(t *testing.T) {
	text := head + "  writeConnectionSecretsToNamespace: system\n  pipeline:\n" + templateStep("render", thing+`spec:
  name: {{ $xr.metadata.name }}
  labels: {{ toJson $xr.metadata.labels }}
  claim: {{ $xr.spec.claimRef.namespace }}
  secret: {{ $xr.spec.writeConnectionSecretToRef.namespace }}
---
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: CompositeConnectionDetails
data: {user: YQ==, private: Yg==}`)
	s := parse(t, "composition.yaml", text, Surroundings{Scope: legacyCluster, ClaimKind: "AppClaim", ConnectionSecretKeys: []string{"user"}})
	in := s.input(`{writeConnectionSecretToRef: {name: mine}}`)
	in.Metadata = object(t, `{labels: {team: a, app.kubernetes.io/name: b}}`)
	result := s.succeed(in)
	wantJSON(t, specOfThing(result), `{"claim":"team","labels":{"crossplane.io/claim-name":"shop","crossplane.io/claim-namespace":"team",`+
		`"crossplane.io/composite":"shop-x7k2p","team":"a"},"name":"shop-x7k2p","secret":"system"}`)
	wantJSON(t, result.Connection, `{"user":"YQ=="}`)

	in.Unclaimed = true
	if claim := fieldpath.Text(specOfThing(s.succeed(in)), "claim"); claim != "<no value>" {
		t.Errorf("an XR that was created directly has the claim %q", claim)
	}
}

func TestAutoReadyFollowsItsVersion(t *testing.T) {
	const deployment = `{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}, status: {conditions: [{type: Available, status: "True"}], updatedReplicas: 2, `
	for _, test := range []struct {
		version, observed string
		want              renderer.Readiness
	}{
		{"v0.6.5", deployment + `availableReplicas: 2}}`, renderer.Ready},
		{"v0.6.5", deployment + `availableReplicas: 1}}`, renderer.Unspecified},
		{"v0.5.0", deployment + `availableReplicas: 2}}`, renderer.Unspecified},
		{"v0.5.0", `{status: {conditions: [{type: Ready, status: "True"}]}}`, renderer.Ready},
		{"v0.6.5", `{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}`, renderer.Unspecified},
		{"v0.6.5", `{apiVersion: v1, kind: Service}`, renderer.Ready},
		{"v0.6.5", `{apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: "True"}]}}`, renderer.Ready},
		{"v0.6.5", `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}`, renderer.Unspecified},
	} {
		functions := map[string]Function{"last": {Function: external.Function{Package: "example.com/crossplane-contrib/function-auto-ready:" + test.version}}}
		s := parse(t, "composition.yaml", pipelineText(templateStep("render", thing), stepText("ready", "last", "")), Surroundings{Functions: functions})
		in := s.input(`{}`)
		in.Observed = map[string]renderer.Object{"thing": object(t, test.observed)}
		if got := s.succeed(in).Resources["thing"].Ready; got != test.want {
			t.Errorf("%s finds %s %s", test.version, test.observed, got)
		}
	}
}

func FuzzPatch(f *testing.F) {
	for _, patch := range []string{
		`{fromFieldPath: "spec.b[1]", toFieldPath: "spec.list[2].a"}`,
		`{fromFieldPath: spec.b, toFieldPath: "spec[*]", policy: {toFieldPath: MergeObjectsAppendArrays}}`,
		`{fromFieldPath: spec.a, transforms: [{type: string, string: {type: Regexp, regexp: {match: "(x)", group: -1}}}]}`,
		`{fromFieldPath: spec.a, transforms: [{type: match, match: {patterns: [{type: regexp, regexp: "("}, null]}}]}`,
		`{fromFieldPath: spec.a, transforms: [{type: map, map: {x: "[1]"}}, {type: convert, convert: {toType: array, format: json}}]}`,
		`{fromFieldPath: "spec.b[0]", transforms: [{type: math, math: {type: Multiply, multiply: 2}}, null]}`,
		`{type: CombineFromComposite, toFieldPath: spec.c, combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.a}]}}`,
		`null`,
	} {
		f.Add(patch)
	}
	f.Fuzz(func(t *testing.T, patch string) {
		text := pipelineText(patchStep(patchedThing + "  - " + patch))
		if _, err := (yamlfile.Text{File: "composition.yaml", Data: []byte(text)}).Object(); err == nil {
			parse(t, "composition.yaml", text, Surroundings{Scope: namespaced}).wantLinesEverywhere()
		}
	})
}
