package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/lint"
)

func at(file string, line, column, endColumn int) lint.Place {
	return lint.Place{File: file, Line: line, Column: column, EndLine: line, EndColumn: endColumn}
}

func sample() *lint.Report {
	return &lint.Report{
		Findings: []lint.Finding{{
			Rule: "object/probe", Severity: lint.Warning, Message: "no such port", Remedy: "name a port",
			Place: at("web/a b.cue", 3, 1, 5), Module: "example.com/web@v0",
		}, {
			Rule: "xrd/names", Severity: lint.Error, Message: `#API.plural "Apps" is not lower case`, Remedy: `write "apps"`,
			Place: at("web/api.cue", 7, 10, 16), Module: "example.com/web@v0", Excerpt: "\tplural: \"Apps\"", Spec: `{"n":1}`,
			Related: []lint.Related{{Place: at("web/api.cue", 2, 1, 5), Message: "declared here"}},
			Fix:     &lint.Fix{Line: 7, EndLine: 7, Text: "\tplural: \"apps\"\n"},
		}},
		Modules: []lint.ModuleReport{{
			Module: "example.com/web@v0", Dir: "web", Fixtures: 2, Objects: 1, Inputs: 40,
			Coverage: &lint.Coverage{Fields: []string{"spec.a", "spec.b"}},
			Changes: &lint.Changes{
				State: "changed", Bump: "major",
				API: []lint.APIChange{{Path: "spec.tier", Description: "added"}, {Path: "spec.size", Description: "removed", Breaking: true}},
				Objects: []lint.ObjectChange{
					{Action: "changed", Resource: "app", Kind: "Deployment", Name: "demo", Fields: []lint.FieldChange{{Path: "spec.replicas", Old: "1", New: "2"}}},
					{Action: "deleted", Resource: "data", Kind: "Secret", Fixture: "basic"},
				},
			},
		}, {Module: "example.com/db@v0", Dir: "db", Changes: &lint.Changes{State: "unchanged"}}},
	}
}

func printed(t testing.TB, format string, r *lint.Report, opts Options) string {
	t.Helper()
	var b strings.Builder
	if err := Write(&b, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestText(t *testing.T) {
	equal(t, printed(t, "text", sample(), Options{}), `web/a b.cue:3:1: warning: no such port [object/probe]
  fix: name a port

web/api.cue:7:10: error: #API.plural "Apps" is not lower case [xrd/names]
  7 |     plural: "Apps"
    |             ^~~~~~
  web/api.cue:2:1: declared here
  spec: {"n":1}
  fix: write "apps"

FAIL 1 error, 1 warning (checked 2 modules, 2 fixtures, 1 object, 40 generated inputs)
`)
	if got := printed(t, "text", sample(), Options{Color: true, FailOn: Never}); !strings.Contains(got, "\x1b[1;32mPASS") {
		t.Errorf("no coloured pass in %q", got)
	}
}

func TestACompositionIsNotCountedAsAModule(t *testing.T) {
	r := sample()
	r.Modules[1].IsComposition = true
	if got := printed(t, "text", r, Options{}); !strings.Contains(got, "(checked 2 APIs, ") {
		t.Errorf("got %q, want a count of APIs", got)
	}
}

func TestAnIncompleteCheckIsNoPass(t *testing.T) {
	marks := map[string]string{
		"text": "INCOMPLETE", "github": "INCOMPLETE", "json": `"incomplete": true`, "sarif": `"executionSuccessful": false`,
		"junit": `<testsuites name="cuegate" tests="1" failures="0" errors="1">`, "markdown": "could not check everything",
	}
	for _, format := range Formats {
		for _, incomplete := range []bool{true, false} {
			if got := printed(t, format, &lint.Report{}, Options{Incomplete: incomplete}); strings.Contains(got, marks[format]) != incomplete {
				t.Errorf("%s, where Incomplete is %t:\n%s", format, incomplete, got)
			}
		}
	}
}

func TestUnderline(t *testing.T) {
	long := strings.Repeat("x", 500)
	for name, c := range map[string]struct {
		excerpt string
		place   lint.Place
		marker  string
	}{
		"wide":         {`"日本": "語"`, at("f", 1, 11, 16), "        ^~~~"},
		"combining":    {"e\u0301: 1", at("f", 1, 6, 7), "   ^"},
		"escaped":      {"\x1b: 1", at("f", 1, 4, 5), "      ^"},
		"past the end": {"ab", at("f", 1, 9, 12), "  ^"},
		"whole line":   {"\tab", lint.Place{File: "f", Line: 1}, "    ^~"},
		"many lines":   {"a: {", lint.Place{File: "f", Line: 1, Column: 1, EndLine: 3, EndColumn: 2}, "^~~~"},
		"long":         {long, at("f", 1, 301, 303), strings.Repeat(" ", 121) + "^~"},
	} {
		if _, marker := underline(lint.Finding{Place: c.place, Excerpt: c.excerpt}); marker != c.marker {
			t.Errorf("%s: got %q, want %q", name, marker, c.marker)
		}
	}
}

func TestJSONHasListsNotNulls(t *testing.T) {
	equal(t, printed(t, "json", &lint.Report{}, Options{}), "{\n  \"version\": 1,\n  \"findings\": [],\n  \"modules\": []\n}\n")
	r := sample()
	if got := printed(t, "json", r, Options{}); strings.Contains(got, "null") {
		t.Error(got)
	}
	equal(t, r, sample())
}

func many(n int) *lint.Report {
	r := sample()
	r.Findings = nil
	for i := range n {
		r.Findings = append(r.Findings, lint.Finding{Rule: "a/b", Severity: severities[2-i%3], Message: "bad é", Place: at("f.cue", i+1, 1, 2)})
	}
	return r
}

func TestGitHubKeepsWithinCaps(t *testing.T) {
	got := printed(t, "github", many(120), Options{})
	for _, severity := range severities {
		equal(t, strings.Count(got, "::"+string(severity)+" "), 10)
	}
	first, _, _ := strings.Cut(got, "\n")
	equal(t, first, "::error col=1,endColumn=2,endLine=3,file=f.cue,line=3,title=a/b::bad é%0Arule: "+RuleURL("a/b", ""))
	equal(t, strings.Count(got, "\nf.cue:"), 120)
	equal(t, strings.Contains(got, "leaves out 90 findings"), true)
}

func TestSARIF(t *testing.T) {
	var log sarifLog
	r := sample()
	r.Findings[0].Excerpt, r.Findings[0].Place = `"日本": 1`, at("web/a b.cue", 3, 11, 12)
	if err := json.Unmarshal([]byte(printed(t, "sarif", r, Options{Rules: []Rule{{ID: "xrd/names", Summary: "Names", Doc: "Long."}}})), &log); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	equal(t, run.Tool.Driver.Rules, []sarifRule{
		{"xrd/names", sarifText{"Names"}, sarifText{"Long."}, sarifText{"Long."}, RuleURL("xrd/names", "")},
		{"object/probe", sarifText{"object/probe"}, sarifText{"object/probe"}, sarifText{"object/probe"}, RuleURL("object/probe", "")},
	})
	equal(t, run.Results[0].Fixes[0].Changes[0].Replacements[0].Deleted, sarifRegion{7, 1, 8, 1})
	equal(t, run.Results[1].RuleIndex, 1)
	equal(t, run.Results[1].Locations[0].Physical.Artifact.URI, "web/a%20b.cue")
	equal(t, run.Results[1].Locations[0].Physical.Region, sarifRegion{3, 7, 3, 8})
}

func TestJUnit(t *testing.T) {
	r := sample()
	r.Findings = append(r.Findings, lint.Finding{Rule: "config/invalid", Severity: lint.Error, Message: "<\x00>", Place: at(".cuegate.yaml", 1, 1, 2)})
	for failOn, want := range map[FailOn]string{"": "[1/2 0/1 1/1]", "warning": "[2/2 0/1 1/1]", Never: "[0/2 0/1 0/1]"} {
		var all junitSuites
		if err := xml.Unmarshal([]byte(printed(t, "junit", r, Options{FailOn: failOn})), &all); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, suite := range all.Suites {
			got = append(got, fmt.Sprintf("%d/%d", suite.Failures, suite.Tests))
		}
		equal(t, fmt.Sprint(got), want)
	}
}

func TestMarkdown(t *testing.T) {
	equal(t, strings.ReplaceAll(Markdown(sample(), Options{BlobURL: "https://host/blob/1"}), "`", "'"), `## ❌ cuegate failed: 1 error, 1 warning

Checked 2 modules, 2 fixtures, 1 object, 40 generated inputs.

### Findings

- ❌ **error** ['web/api.cue:7:10'](https://host/blob/1/web/api.cue#L7): '#API.plural' "Apps" is not lower case (['xrd/names'](https://github.com/cuegate/cuegate/blob/main/docs/rules.md#xrdnames))
  - See ['web/api.cue:2:1'](https://host/blob/1/web/api.cue#L2): declared here
  - Spec: '{"n":1}'
  - Fix: write "apps"
- ⚠️ **warning** ['web/a b.cue:3:1'](https://host/blob/1/web/a%20b.cue#L3): no such port (['object/probe'](https://github.com/cuegate/cuegate/blob/main/docs/rules.md#objectprobe))
  - Fix: name a port

### API changes

- 'example.com/web@v0 (web)': changed, needs a major version
  - **Breaking:** 'spec.size': removed
  - Compatible: 'spec.tier': added

### Objects

- 'example.com/web@v0 (web)': changed, needs a major version
  - **deleted** Secret (resource "data", fixture "basic")
  - **changed** Deployment "demo" (resource "app")

<details><summary>Changes to objects, by field</summary>

- 'example.com/web@v0 (web)': Deployment "demo" (resource "app")
  '''diff
  - spec.replicas: 1
  + spec.replicas: 2
  '''

</details>

<details><summary>What no fixture exercises</summary>

- 'example.com/web@v0 (web)'
  - fields: 'spec.a, spec.b'

</details>
`)
}

func TestMarkdownFitsAndKeepsEverySection(t *testing.T) {
	r := many(2000)
	for i := range r.Findings {
		r.Findings[i].Rule += fmt.Sprint(i) // so that none are folded
	}
	for limit := 1500; limit < 70000; limit += 9973 {
		got := Markdown(r, Options{MaxBytes: limit})
		if len(got) > limit || !strings.Contains(got, "left out for size") || !strings.Contains(got, "**Breaking:**") || !strings.Contains(got, "**error**") {
			t.Fatalf("limit %d, %d bytes:\n%s", limit, len(got), got)
		}
	}
}

func TestChangesAndCoverage(t *testing.T) {
	var b strings.Builder
	for _, err := range []error{WriteChanges(&b, sample(), Options{}), WriteCoverage(&b, sample(), Options{}), WriteChanges(&b, &lint.Report{}, Options{})} {
		if err != nil {
			t.Fatal(err)
		}
	}
	equal(t, b.String(), `example.com/web@v0 (web): changed, needs a major version
  API
    spec.tier: added
    spec.size: removed (breaking)
  Objects
    changed Deployment "demo" (resource "app")
      - spec.replicas: 1
      + spec.replicas: 2
    deleted Secret (resource "data", fixture "basic")
example.com/web@v0 (web): no fixture exercises
  fields: spec.a, spec.b
No changes to APIs or objects in 0 modules.
`)
}

func TestUnknownFormat(t *testing.T) {
	if err := Write(nil, "yaml", sample(), Options{}); err == nil || !strings.Contains(err.Error(), "sarif") {
		t.Errorf("got %v", err)
	}
}
