package cli

import (
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

// released publishes and verifies a release, and returns its package.yaml.
func (s *releaseSite) released(files releasetest.Files, tag string, args ...string) string {
	s.t.Helper()
	ref := s.record(s.publish(files, 0, tag, append(args, "--format", "json")...)).Configuration.Ref
	s.run(nil, 0, "verify", ref)
	image, err := remote.Image(s.Ref(s.t, strings.TrimPrefix(ref, s.Host+"/")), s.Direct()...)
	if err != nil {
		s.t.Fatal(err)
	}
	stream, err := xpkg.Read(image)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(stream)
}

// composing returns the text that adds a resource to a greeter's transform.
func composing(object string) []string {
	const resources = "\tresources: config: {"
	return []string{resources, "\tresources: more: {ready: \"Ready\", object: " + object + "}\n" + resources}
}

const disk = `{apiVersion: "cloud.m.example.org/v1", kind: "Disk", spec: forProvider: size: 1}`

func TestPublishDeclaredPackages(t *testing.T) {
	s := newReleaseSite(t)
	undeclared := greeterWith(composing(disk)...)
	if got := s.released(undeclared, "v0.1.0"); strings.Contains(got, "ActivationPolicy") || !strings.Contains(got, ">=v2.0.0-0") {
		t.Errorf("a module that declares nothing has gained something:\n%s", got)
	}
	declared := undeclared.With(releasetest.Files{"needs.cue": `package greeter

#Requires: providers: [{package: "` + s.Host + `/provider-cloud", version: ">=v1.2.0"}]
#Requires: configurations: [{package: "` + s.Host + `/base", version: "v0.3.0"}]
`})
	s.says(s.released(declared, "v0.1.1"),
		"- provider: "+s.Host+"/provider-cloud\n    version: '>=v1.2.0'", "- configuration: "+s.Host+"/base\n    version: v0.3.0",
		"kind: ManagedResourceActivationPolicy", "activate:\n  - disks.cloud.m.example.org\n", "version: '>=v2.0.3-0'")
	s.says(s.publish(declared, 0, "v0.1.1").stderr, "may misspell the plural")
}

func TestPublishDependsOnTheAPIsThatItNests(t *testing.T) {
	s := newReleaseSite(t)
	const heraldAPI = "apis/herald/api.cue"
	nesting := releasetest.Platform.Replacing(greeterOutput, composing(`{apiVersion: "example.com/v1alpha1", kind: "Herald", spec: times: 2}`)...)
	herald := s.Host + "/acme/example.com/platform/apis/herald/configuration"
	dependsOn := func(versions string) string {
		return "- configuration: " + herald + "\n    version: '" + versions + "'"
	}

	s.says(s.publish(nesting, 1, "apis/greeter/v0.1.0").stderr, "nests Herald, which has no release")
	s.publish(nesting, 0, "apis/herald/v0.3.0")
	s.says(s.released(nesting, "apis/greeter/v0.1.0"), dependsOn(">=v0.3.0, <v0.4.0"))
	s.publish(nesting, 0, "apis/herald/v1.0.0")
	s.says(s.released(nesting, "apis/greeter/v0.1.0"), dependsOn(">=v0.3.0, <v0.4.0"))

	ahead := nesting.Replacing(heraldAPI, "<=10", "<=20")
	s.says(s.publish(ahead, 1, "apis/greeter/v0.1.1").stderr, "in v1.0.0, spec.times differs", "publish that first")
	s.publish(ahead, 0, "apis/herald/v1.1.0")
	s.says(s.released(ahead, "apis/greeter/v0.1.1"), dependsOn(">=v1.1.0, <v2.0.0"))
	s.says(s.released(nesting, "apis/greeter/v0.1.2"), dependsOn(">=v1.0.0, <v2.0.0"))

	declared := nesting.With(releasetest.Files{
		"apis/greeter/needs.cue": "package greeter\n\n#Requires: configurations: [{package: \"" + herald + "\", version: \">=v0.3.0\"}]\n",
	})
	if got := s.released(declared, "apis/greeter/v0.1.3"); !strings.Contains(got, dependsOn(">=v0.3.0")) || strings.Count(got, herald) != 1 {
		t.Errorf("the declared range does not stand alone:\n%s", got)
	}
}

func TestCheckFindsAKindThatNoDependencyDefines(t *testing.T) {
	s := newReleaseSite(t)
	s.publish(releasetest.Platform, 0, "apis/herald/v0.1.0")
	needs := "package greeter\n\n#Requires: configurations: [{package: \"" + s.Host + "/acme/example.com/platform/apis/herald/configuration\", version: \">=v0.1.0\"}]\n"
	check := func(object, more string) string {
		return s.run(greeterWith(composing(object)...).With(releasetest.Files{"needs.cue": needs + more}), 0, "check").stdout
	}
	s.says(check(disk, ""), "transform.cue:9:", "warning: ", "no package in #Requires defines Disk.cloud.m.example.org")
	for _, got := range []string{
		check(`{apiVersion: "example.com/v1alpha1", kind: "Herald", spec: times: 2}`, ""),
		check(disk, "#Requires: crds: [{group: \"cloud.m.example.org\", kind: \"Disk\"}]\n"),
	} {
		if strings.Contains(got, "dependency/") {
			t.Errorf("a false alarm:\n%s", got)
		}
	}
}

func TestPublishAPromotion(t *testing.T) {
	s := newReleaseSite(t)
	s.publish(releasetest.Greeter, 0, "v0.1.0")
	const version = `version: "v1alpha1"`
	renamed := greeterWith(version, `version: "v1beta1"`, "example.com/v1alpha1", "example.com/v1beta1")
	s.says(s.publish(renamed, 1, "v0.2.0").stderr, `add {name: "v1alpha1"} to the end of #API.earlierVersions`)

	promoted := releasetest.Greeter.Replacing("api.cue", "\tscope:   \"Namespaced\"\n", `	scope:   "Namespaced"
	earlierVersions: [{name: "v1alpha1", deprecated: true}]
	defaultComposition:             true
	defaultCompositionUpdatePolicy: "Manual"
`, version, `version: "v1beta1"`)
	s.says(s.released(promoted, "v0.1.1"),
		"  name: greeters.example.com\nspec:\n  compositeTypeRef:\n    apiVersion: example.com/v1alpha1\n",
		"defaultCompositionRef:\n    name: greeters.example.com\n", "defaultCompositionUpdatePolicy: Manual",
		"name: v1beta1\n    referenceable: false", "- deprecated: true\n    name: v1alpha1\n    referenceable: true")
	s.says(s.publish(renamed, 1, "v0.2.0").stderr, "loses v1alpha1")

	retired := promoted.Replacing("api.cue", "deprecated: true", "served: false").Replacing("tests/basic.txtar", "v1alpha1", "v1beta1")
	s.says(s.publish(retired, 1, "v0.1.2").stderr, "compositionRef", "as v0.2.0")
	s.says(s.released(retired, "v0.2.0", "--composition-name", "greeters"),
		"  name: v1beta1.greeters\nspec:\n  compositeTypeRef:\n    apiVersion: example.com/v1beta1\n", "defaultCompositionRef:\n    name: v1beta1.greeters\n")
}
