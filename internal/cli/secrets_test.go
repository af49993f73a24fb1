package cli

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/testing/githubtest"
)

// leaks are modules that each go wrong next to a Secret's value. MARKER stands for the value
// and BASE64 for its encoding. Each module has its own, so that none is hidden thanks to another.
var leaks = map[string]struct{ secret, more, fixture, rule string }{
	"partial": {secret: `stringData: a: "MARKER"`, rule: "fixture/mismatch", fixture: `-- want.cue --
resources: s: object: stringData: a: "other-MARKER"`},
	"golden": {secret: `data: a: "BASE64"`, rule: "fixture/mismatch", fixture: `-- want.yaml --
resources: {s: {ready: Ready, object: {apiVersion: v1, kind: Secret, stringData: {b: MARKER}}}}`},
	"conflict":    {secret: `stringData: a: "MARKER" & "not-MARKER"`, rule: "module/load"},
	"constraint":  {secret: `stringData: a: out.input.spec.password & =~"^x"`, rule: "render/failed"},
	"refusal":     {secret: `if out.input.spec.password != "" {stringData: a: error("bad: \(out.input.spec.password)")}`, rule: "render/failed"},
	"helper":      {secret: `stringData: {a: _value, b: [_value]}`, more: `_value: "MARKER"`, rule: "object/invalid"},
	"encoding":    {secret: `data: a: "MARKER"`, rule: "object/invalid"},
	"misspelt":    {secret: `stringdata: a: "MARKER"`, rule: "object/invalid"},
	"twice":       {secret: `data: a: "BASE64", stringData: a: "MARKER"`, rule: "secret/key-twice"},
	"layout":      {secret: `stringData:      a: "MARKER"`, rule: "module/format"},
	"syntax":      {secret: `stringData: a: "MARKER" "MARKER"`, rule: "module/load"},
	"admission":   {secret: `type: "example.com/judged", stringData: a: out.input.spec.password`, rule: "policy/admission"},
	"elsewhere":   {secret: `stringData: a: out.input.spec.password, metadata: labels: a: "\(out.input.spec.password)!"`, rule: "object/invalid"},
	"wrapped":     {more: `out: resources: w: object: {apiVersion: "kubernetes.crossplane.io/v1alpha2", kind: "Object", spec: forProvider: manifest: {apiVersion: "v1", kind: "Secret", stringData: a: "MARKER"}}`, rule: "policy/secret"},
	"trait":       {more: `_app: traits.#Standalone & {input: out.input, traits: secrets: a: data: a: "MARKER"}` + "\nout: resources: _app.resources", rule: "render/failed"},
	"traitpolicy": {more: `_app: traits.#Standalone & {input: out.input, traits: secrets: a: stringData: a: "MARKER"}` + "\nout: resources: _app.resources", rule: "policy/secret"},
	"observed": {more: `out: status: {for seen in out.input.observedResources {n: seen.data.a & =~"^x"}}`, rule: "render/failed", fixture: `-- observed.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {crossplane.io/composition-resource-name: s}}, data: {a: BASE64}}
-- want.cue --
resources: {}`},
	"generated": {secret: `stringData: a: out.input.spec.password, if out.input.spec.size != _|_ && len(out.input.spec.password) > 9 {type: 1}`, rule: "object/invalid"},
	"refused":   {secret: `stringData: a: "user:\(out.input.spec.password)"`, more: `#Spec: password: =~"^x"`, rule: "fixture/spec"},
	"neighbour": {secret: `stringData: a: out.input.spec.password`, more: `#Spec: tier: int`, rule: "fixture/spec"},
	"malformed": {secret: `stringData: a: out.input.spec.password`, rule: "fixture/invalid", fixture: `pasword: "MARKER`},
	"default":   {secret: `stringData: a: out.input.spec.token`, more: `#Spec: token: *"MARKER-REVISION" | string`, rule: "policy/secret"},
	"changed":   {secret: `immutable: true, stringData: a: "MARKER-REVISION"`, rule: "policy/secret"},
}

const leakPolicy = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quoting}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}
  matchConditions: [{name: judged, expression: "object.type == 'example.com/judged'"}]
  validations:
    - {expression: "false", messageExpression: "object.data.a.upperAscii()"}
    - {expression: "object.data[object.data.a.substring(1)] == ''"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quoting}
spec: {policyName: quoting, validationActions: [Deny]}
`

const leakMarker = "planted-marker-of"

func writeLeaks(t *testing.T, dir, revision string) {
	files := map[string]string{".cuegate.yaml": "policy: {forbidSecretValues: true, admission: {paths: [policy.yaml]}}\n", "policy.yaml": leakPolicy}
	for name, leak := range leaks {
		imports := ""
		if strings.Contains(leak.more, "traits.") {
			imports = "import \"cuegate.dev/traits\"\n\n"
			if _, err := library.Install(filepath.Join(dir, name), false); err != nil {
				t.Fatal(err)
			}
		}
		if name != "generated" {
			files[name+"/.cuegate.yaml"] = "search: none\n" + strings.Replace(files[".cuegate.yaml"], "[policy", "[../policy", 1)
		}
		if leak.fixture == "" {
			leak.fixture = "-- want.cue --\nresources: {}"
		}
		// Where the module writes the value itself, the fixture must not give it away.
		password := "unused"
		if strings.Contains(leak.secret, "spec.password") {
			password = "MARKER"
		}
		value := leakMarker + "-" + name
		plant := strings.NewReplacer("MARKER", value, "BASE64", base64.StdEncoding.EncodeToString([]byte(value)), "REVISION", revision).Replace
		files[name+"/cue.mod/module.cue"] = fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: version: \"v0.16.0\"\n", name)
		files[name+"/tests/basic.txtar"] = plant("-- xr.yaml --\nmetadata: {name: demo, namespace: default}\nspec: {password: " + password + "}\n" + leak.fixture + "\n")
		files[name+"/app.cue"] = plant(fmt.Sprintf(`package app

%s#API: {group: "%s.example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {password: string, size?: "large"}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}, environment: {...}, observedResources: {...}}
out: resources: s: ready: "Ready"
out: resources: s: object: {apiVersion: "v1", kind: "Secret"}
out: resources: s: object: {%s}
%s
`, imports, name, leak.secret, leak.more))
	}
	for name, text := range files {
		if err := source.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
}

func expectNoLeak(t *testing.T, where, output string) {
	t.Helper()
	forms := []string{leakMarker, hex.EncodeToString([]byte(leakMarker))}
	for offset := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(leakMarker[offset : offset+15]))[4:])
	}
	for line := range strings.Lines(output) {
		for _, form := range forms {
			if strings.Contains(strings.ToLower(line), strings.ToLower(form)) {
				t.Errorf("%s shows a value: %.300s", where, line)
			}
		}
	}
}

func TestNoOutputHoldsASecretValue(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, isolation(t.TempDir())
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git("init", "-q")
	for _, revision := range []string{"one", "two"} {
		writeLeaks(t, dir, revision)
		git("add", ".")
		git("commit", "-qm", revision)
	}

	runs := [][]string{{"test", "--ci"}, {"diff", "--base", "HEAD~1"}}
	for _, format := range report.Formats {
		runs = append(runs, []string{"check", "--base", "HEAD~1", "--format", format})
	}
	for _, args := range runs {
		got := cuegate(t, dir, nil, args...)
		if got.code == exitCannotRun || got.stdout == "" {
			t.Errorf("%v did not run: %s", args, got.stderr)
		}
		expectNoLeak(t, fmt.Sprint(args), got.stdout+got.stderr)
		// Each module must reach the fault that it is there for. The GitHub log shows every finding in full.
		for name, leak := range leaks {
			if finding := regexp.MustCompile(`(?m)^` + name + `/.*\[` + leak.rule + `]$`); args[len(args)-1] == "github" && !finding.MatchString(got.stdout) {
				t.Errorf("the module %s has no finding of %s", name, leak.rule)
			}
		}
	}

	// The Action's log, summary, comment, suggestions and check run.
	server, temp, head := githubtest.New(t), t.TempDir(), git("rev-parse", "HEAD")
	pull := &githubtest.Pull{Head: head, Patches: map[string]string{"layout/app.cue": "@@ -0,0 +1,9 @@" + strings.Repeat("\n+", 9)}}
	server.Change(func(s *githubtest.State) { s.Pulls[7] = pull })
	event := fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q}, "base": {"sha": %q}}}`, head, git("rev-parse", "HEAD~1"))
	if err := source.WriteFile(filepath.Join(temp, "event"), []byte(event)); err != nil {
		t.Fatal(err)
	}
	got := cuegate(t, dir, []string{
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=" + filepath.Join(temp, "event"), "GITHUB_SHA=" + head, "RUNNER_TEMP=" + temp,
		"GITHUB_API_URL=" + server.APIURL, "GITHUB_SERVER_URL=" + server.URL, "GITHUB_REPOSITORY=" + githubtest.Repository, "INPUT_TOKEN=" + githubtest.Token,
		"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY=" + filepath.Join(temp, "summary"),
	}, "action")
	state := server.State()
	posted, err := json.Marshal([]any{state.Pulls, state.CheckRuns})
	summary, summaryErr := source.ReadText(filepath.Join(temp, "summary"))
	if err != nil || summaryErr != nil || got.code != exitFindings || len(pull.Comments) != 1 || len(state.CheckRuns) != 1 {
		t.Fatalf("the Action did not report: %v, %v\n%s%s", err, summaryErr, got.stdout, got.stderr)
	}
	expectNoLeak(t, "the Action", got.stdout+got.stderr+string(summary)+string(posted))
}
