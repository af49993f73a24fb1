package rules_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/gittest"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// verdictOf reviews the work tree, and returns its errors and warnings and what is said of loosened settings.
func verdictOf(t *testing.T, dir string, options lint.Options) []string {
	t.Helper()
	return verdictIn(reportOf(t, dir, options))
}

func reportOf(t *testing.T, dir string, options lint.Options) *lint.Report {
	t.Helper()
	options.Paths = []string{dir}
	options.CacheDir = t.TempDir()
	report, err := rules.Check(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := json.Marshal(report); strings.Contains(string(text), "cuegate-base-") {
		t.Errorf("the report names the copy of the base: %s", text)
	}
	return report
}

func verdictIn(report *lint.Report) []string {
	var lines []string
	for _, f := range report.Findings {
		if f.Rule == "change/loosened" || f.Severity != lint.Notice && f.Rule != "module/format" {
			lines = append(lines, fmt.Sprintf("%s %s %s", f.File, f.Rule, f.Severity))
		}
	}
	return lines
}

const (
	settingsFile = ".cuegate.yaml"
	goodMap      = `{apiVersion: "v1", kind: "ConfigMap", data: a: "1"}`
	badMap       = `{apiVersion: "v1", kind: "ConfigMap", data: a: 1}`
	someRole     = `{apiVersion: "v1", kind: "ServiceAccount"}`
	oddBucket    = `{apiVersion: "example.org/v1", kind: "Bucket", spec: zone: "a"}`
	// refuseAccounts is an admission policy. With another resource in it, it refuses nothing here.
	refuseAccounts = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: accounts}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]}
  validations: [{expression: "false"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: accounts}
spec: {policyName: accounts, validationActions: [Deny]}
`
)

type tree = map[string]string

func alphaWith(object string) tree { return gitModule("apis/a", "Alpha", renders(object)...) }

// ignoring puts an ignore comment above the module's one object.
func ignoring(rule string, module tree) tree {
	for name, text := range module {
		module[name] = strings.Replace(text, "\tresources: main", "\t// cuegate:ignore "+rule+" it is fine\n\tresources: main", 1)
	}
	return module
}

func TestAChangeCannotSilenceItsOwnReview(t *testing.T) {
	const (
		invalid = "apis/a/transform.cue object/invalid error"
		kind    = "apis/a/transform.cue policy/kind error"
		listed  = " change/loosened warning"
		noted   = " change/loosened notice"
	)
	empty := gitModule("apis/a", "Alpha")
	forbid := "policy: {forbiddenKinds: [ServiceAccount]}\n"
	admit := tree{settingsFile: "policy: {admission: {paths: [admission]}}\n", "admission/p.yaml": refuseAccounts}
	central := tree{settingsFile: "crds: {paths: [crds]}\n", "crds/bucket.yaml": bucketCRD}
	looseCRD := strings.Replace(bucketCRD, "region: {", "zone: {type: string}, region: {", 1)
	badAtTen := `{apiVersion: "v1", kind: "ConfigMap", data: {if input.spec.replicas == 10 {a: 1}}}`
	for name, c := range map[string]struct {
		base, head tree
		want       []string
	}{
		"a rule turned off": {empty, together(alphaWith(badMap), tree{settingsFile: "rules: {object/*: off, change/*: off}\n"}),
			[]string{settingsFile + listed, settingsFile + listed, invalid}},
		"a nested configuration": {empty, together(alphaWith(badMap), tree{"apis/" + settingsFile: "rules: {object/invalid: notice}\n"}),
			[]string{"apis/" + settingsFile + listed, invalid}},
		"an exclude": {empty, together(alphaWith(badMap), tree{settingsFile: "exclude: [apis]\n"}), []string{settingsFile + listed, invalid}},
		"a new module with its exclude": {gitModule("b", "Beta"), together(gitModule("b", "Beta"), alphaWith(badMap), tree{settingsFile: "exclude: [apis/a]\n"}),
			[]string{settingsFile + listed, invalid}},
		"a lower search":    {empty, together(alphaWith(badAtTen), tree{settingsFile: "search: none\n"}), []string{settingsFile + listed, invalid}},
		"an ignore comment": {empty, ignoring("object/invalid", alphaWith(badMap)), []string{"apis/a/transform.cue" + listed, invalid}},
		"a comment on a loss": {
			alphaWith(`{apiVersion: "v1", kind: "Secret"}`),
			gitModule("apis/a", "Alpha", "\tresources: {}", "\t// cuegate:ignore change/data-loss it is fine\n\tresources: {}"),
			[]string{"apis/a/transform.cue" + listed, "apis/a/transform.cue change/data-loss error"}},
		"a kind called harmless": {together(central, gitModule("apis/a", "Alpha", bucket("north")...)),
			together(central, empty, tree{settingsFile: central[settingsFile] + "changes: {harmlessKinds: [Bucket]}\n"}),
			[]string{settingsFile + listed, "apis/a/transform.cue change/data-loss error", "apis/a/transform.cue change/deleted warning"}},
		"a deleted configuration": {together(empty, tree{settingsFile: forbid}), alphaWith(someRole), []string{settingsFile + listed, kind}},
		"a move from under a policy": {together(gitModule("strict/a", "Alpha"), tree{"strict/" + settingsFile: forbid}),
			together(alphaWith(someRole), tree{"strict/" + settingsFile: forbid}), []string{kind, "strict/" + settingsFile + listed}},
		"a move into an override": {together(gitModule("a", "Alpha"), tree{settingsFile: "overrides: [{paths: [apis], rules: {object/*: off}}]\n"}),
			together(alphaWith(badMap), tree{settingsFile: "overrides: [{paths: [apis], rules: {object/*: off}}]\n"}), []string{settingsFile + listed, invalid}},
		"a looser admission policy": {together(empty, admit),
			together(alphaWith(someRole), admit, tree{"admission/p.yaml": strings.Replace(refuseAccounts, "serviceaccounts", "pods", 1)}),
			[]string{settingsFile + noted, "apis/a/transform.cue policy/admission error"}},
		"a looser CRD": {together(empty, central), together(alphaWith(oddBucket), central, tree{"crds/bucket.yaml": looseCRD}),
			[]string{invalid, "crds/bucket.yaml" + noted}},
		"a CRD that hides another": {together(empty, central), together(alphaWith(oddBucket), central, tree{"apis/a/crds/b.yaml": looseCRD}),
			[]string{"apis/a/crds/b.yaml" + noted, invalid}},
		"a deleted CRD": {together(empty, tree{"apis/a/crds/b.yaml": bucketCRD}), alphaWith(oddBucket), []string{"apis/a/crds/b.yaml" + noted, invalid}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			base := repo.Commit(c.base)
			repo.Git("rm", "--quiet", "-r", ".")
			repo.Commit(c.head)
			for _, changed := range []bool{false, true} {
				if got := verdictOf(t, repo.Dir, lint.Options{Base: base, Changed: changed}); !slices.Equal(got, c.want) {
					t.Errorf("only what changed: %v\ngot  %q\nwant %q", changed, got, c.want)
				}
			}
			accepted := verdictOf(t, repo.Dir, lint.Options{Base: base, AcceptBreaking: true})
			if len(accepted) == 0 || slices.ContainsFunc(accepted, func(line string) bool { return !strings.HasSuffix(line, noted) }) {
				t.Errorf("once accepted, it should be listed and pass: %q", accepted)
			}
		})
	}
}

func TestWhatLoosensNothingPasses(t *testing.T) {
	ignored := func(dir, object string) tree {
		return ignoring("object/invalid", gitModule(dir, "Alpha", renders(object)...))
	}
	misspelt := strings.Replace(bucketCRD, "region: {type", "region: {typ", 1)
	north := gitModule("apis/a", "Alpha", bucket("north")...)
	for name, c := range map[string][2]tree{
		"a new module with its CRDs":       {gitModule("b", "Beta"), together(gitModule("b", "Beta"), north, tree{"apis/a/crds/b.yaml": bucketCRD})},
		"an edit under an old comment":     {ignored("a", badMap), ignored("a", strings.Replace(badMap, "1}", "2}", 1))},
		"a moved module with its comments": {ignored("a", badMap), ignored("apis/a", badMap)},
		"stricter settings": {together(alphaWith(goodMap), tree{settingsFile: "policy: {maxReplicas: 5}\n"}),
			together(alphaWith(goodMap), tree{settingsFile: "policy: {maxReplicas: 3}\nrules: {change/deleted: error}\n"})},
		"a repaired CRD":           {together(north, tree{"apis/a/crds/b.yaml": misspelt}), together(north, tree{"apis/a/crds/b.yaml": bucketCRD})},
		"a repaired configuration": {together(north, tree{settingsFile: "serch: deep\n"}), together(north, tree{settingsFile: "search: deep\n"})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			base := repo.Commit(c[0])
			repo.Git("rm", "--quiet", "-r", ".")
			repo.Write(c[1])
			if got := verdictOf(t, repo.Dir, lint.Options{Base: base, Search: "none"}); len(got) > 0 {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestANestedConfigurationKeepsThePoliciesAboveIt(t *testing.T) {
	const forbid = "policy: {forbiddenKinds: [ServiceAccount]}\n"
	breach := []string{"apis/a/transform.cue policy/kind error"}
	for name, c := range map[string]struct {
		root, nested string
		want         []string
	}{
		"with no policy":             {forbid, "search: none\n", breach},
		"with its own":               {forbid, "policy: {allowedKinds: [ServiceAccount]}\n", breach},
		"with the rule off":          {forbid, "rules: {policy/*: off}\n", breach},
		"with an exemption above":    {forbid + "overrides: [{paths: [apis], rules: {policy/kind: off}}]\n", "search: none\n", nil},
		"with only its own, lowered": {"policy: {maxReplicas: 1}\n", forbid + "rules: {policy/kind: off}\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := writeTree(t, together(alphaWith(someRole), tree{settingsFile: c.root, "apis/" + settingsFile: c.nested}))
			if got := verdictOf(t, dir, lint.Options{Search: "none"}); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheVersionFollowsTheConfiguredSeverity(t *testing.T) {
	for name, c := range map[string]struct {
		rules, want string
		head        tree
	}{
		"a deletion":         {"{}", "minor", gitModule("apis/a", "Alpha")},
		"a deletion, raised": {"{change/deleted: error}", "major", gitModule("apis/a", "Alpha")},
		"a bound":            {"{}", "major", gitModule("apis/a", "Alpha", append(renders(goodMap), tighten...)...)},
		"a bound, lowered":   {"{change/api: warning}", "minor", gitModule("apis/a", "Alpha", append(renders(goodMap), tighten...)...)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit(together(alphaWith(goodMap), tree{settingsFile: "rules: " + c.rules + "\n"}))
			repo.Write(c.head)
			for _, options := range []lint.Options{sinceHead, {Base: "HEAD", AcceptBreaking: true}, {Base: "HEAD", ChangesOnly: true}} {
				if _, got := reviewed(t, repo.Dir, options, "."); got[0] != "apis/a changed "+c.want {
					t.Errorf("%+v: got %q, want %s", options, got, c.want)
				}
			}
		})
	}
}

func TestObjectsWithNoCRDAreCountedWhateverIsTurnedOff(t *testing.T) {
	t.Parallel()
	dir := writeTree(t, together(alphaWith(oddBucket), gitModule("b", "Beta", renders(goodMap)...), tree{settingsFile: "rules: {object/unchecked: off}\n"}))
	report, _ := reviewed(t, dir, lint.Options{}, ".")
	a, b := report.Modules[0], report.Modules[1]
	if a.Objects != 0 || a.Unchecked != 1 || b.Objects != 1 || b.Unchecked != 0 {
		t.Errorf("got %+v and %+v", a, b)
	}
}
