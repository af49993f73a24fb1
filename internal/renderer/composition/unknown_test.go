package composition

import (
	"testing"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
)

const (
	missingConfig   = "environmentConfigs: [{ref: {name: shared}}]"
	readEnvironment = `{{- $env := index .context "apiextensions.crossplane.io/environment" }}` + "\n"
)

var resources = fieldpath.New("resources")

func wantUnknown(t *testing.T, result *renderer.Result, fields map[string]bool) {
	t.Helper()
	for field, want := range fields {
		if result.IsUnknown(inThing(field)) != want {
			t.Errorf("%s: unknown is %t", field, !want)
		}
	}
}

func TestOnlyWhatAMissingEnvironmentFeedsIsUnknown(t *testing.T) {
	s := pipelineOf(t, environmentStep(missingConfig), templateStep("render", readEnvironment+`
{{- $class := "small" }}{{ if $env.big }}{{ $class = "large" }}{{ end }}
`+thing+`spec:
  known:
    size: {{ $xr.spec.size }}
  open:
    region: {{ $env.aws.region | upper }}
    fixed: text
    {{- if eq $env.stage "dev" }}
    debug: true
    {{- end }}
    class: {{ $class }}`))
	result := s.succeed(s.input(`{size: 1}`))
	wantUnknown(t, result, map[string]bool{
		"spec.open.region": true, "spec.open.class": true, "spec.open.absent": true,
		"spec.known.size": false, "spec.known.absent": false, "spec.open.fixed": false,
	})
	if len(result.Gaps) != 1 {
		t.Fatalf("the gaps are %+v", result.Gaps)
	}
	s.wantLine(result.Gaps[0].Place, "name: shared")

	config := object(t, `{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, metadata: {name: shared}, data: {aws: {region: eu}, stage: prod}}`)
	result = s.succeed(s.input(`{size: 1}`), config)
	wantJSON(t, specOfThing(result), `{"known":{"size":1},"open":{"class":"small","fixed":"text","region":"EU"}}`)
	wantUnknown(t, result, map[string]bool{"spec.open.region": false, "spec.open.absent": false})

	complete := s.input(`{}`)
	complete.Complete = true
	s.wantLine(s.fail(complete).Place, "name: shared")
}

func TestAFailureCountsUnlessItRestsOnTheUnknown(t *testing.T) {
	for template, excused := range map[string]bool{
		`{{ first $env.zones }}`:                        true,
		`{{ if $env.locked }}{{ fail "no" }}{{ end }}`:  true,
		`{{ $env.manifests }}`:                          true,
		`{{ $_ := $env.a }}{{ $xr.spec.name | upper }}`: false,
		thing + "    a: 1\nspec: {{ $env.a }}":          false,
	} {
		s := pipelineOf(t, environmentStep(missingConfig), templateStep("render", readEnvironment+template))
		result, failure := s.Render(s.input(`{}`))
		if excused != (failure == nil) || excused && (len(result.Gaps) != 2 || !result.IsUnknown(resources)) {
			t.Errorf("%s: the failure is %v", template, failure)
		}
	}
}

func TestAForeignStepLeavesWhatIsWrittenKnown(t *testing.T) {
	s := pipelineOf(t, templateStep("render", thing+"spec: {size: 1}"), stepText("tag", "function-tags", ""), patchStep(`
resources:
- name: theirs
  patches: [{fromFieldPath: spec.size}]`))
	result := s.succeed(s.input(`{}`))
	wantUnknown(t, result, map[string]bool{"spec.size": false, "spec.tags": true})
	if !result.IsUnknown(resources) || !result.IsUnknown(resources.Key("thing", "ready")) || len(result.Gaps) != 1 {
		t.Errorf("the gaps are %+v", result.Gaps)
	}
}

func TestTheUnknownTravelsThroughTheContext(t *testing.T) {
	s := pipelineOf(t, templateStep("look-up", `
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: ExtraResources
requirements:
  net: {apiVersion: v1, kind: ConfigMap, matchName: net}
---
apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1
kind: Context
data:
  apiextensions.crossplane.io/environment:
    fixed: 1
    found: {{ len (getExtraResources . "net") }}`), patchStep(`
resources:
- name: thing
  base: {apiVersion: example.org/v1, kind: Thing}
  patches:
  - {type: FromEnvironmentFieldPath, fromFieldPath: fixed, toFieldPath: spec.fixed}
  - {type: FromEnvironmentFieldPath, fromFieldPath: found, toFieldPath: spec.found}`))
	wantUnknown(t, s.succeed(s.input(`{}`)), map[string]bool{"spec.found": true, "spec.fixed": false})

	result := s.succeed(s.input(`{}`), object(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: net}}`))
	wantJSON(t, []any{specOfThing(result), result.Gaps}, `[{"fixed":1,"found":1},null]`)
	wantUnknown(t, result, map[string]bool{"spec.found": false})
}

func TestAFirstCallThatIsFatalIsNotExcused(t *testing.T) {
	s := pipelineOf(t, templateStep("look-up", `{{ index .extraResources "net" }}`))
	s.wantLine(s.fail(s.input(`{}`)).Place, "extraResources")
}
