package composition

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

func TestAFieldLeadsToItsLineOrItsAction(t *testing.T) {
	s := pipelineOf(t, templateStep("render", `
{{- define "labels" }}
tier: web
owner: {{ .metadata.name }}
{{- end }}
`+thing+`spec:
  fixed: text
  {{- if $xr.spec.size }}
  size: {{ $xr.spec.size }}
  {{- end }}
  labels:
    {{- include "labels" $xr | nindent 4 }}
  tags:
    {{- toYaml $xr.spec.tags | nindent 4 }}
  script: |
    echo {{ $xr.metadata.name }}
    echo {{ $xr.spec.absent }}
  twice: first
  twice: second
---
apiVersion: example.org/v1
kind: App
status:
  url: here`))
	result := s.succeed(s.input(`{size: 3, tags: {a: b, c: d}}`))
	for field, line := range map[string]string{
		"spec.fixed": "fixed: text", "spec.size": "size: {{", "spec.labels.tier": "tier: web", "spec.labels.owner": "owner: {{",
		"spec.tags.c": "toYaml", "spec.script": "spec.absent", "spec.twice": "second", "spec.labels.absent": "labels:",
	} {
		s.wantLine(result.Place(inThing(field)), line)
	}
	s.wantLine(result.LabelPlace(inThing("spec.script")), "script: |")
	s.wantLine(result.Place(fieldpath.New("resources", "thing")), "resource-name: thing")
	s.wantLine(result.Place(fieldpath.New("status", "url")), "url: here")
	if absent := OutcomeOf(result).Origin(inThing("spec.script")).Absent; absent != "spec.absent" {
		t.Errorf("the absent field is %q", absent)
	}
}

func TestAFailureHasItsLineAndCode(t *testing.T) {
	for _, test := range []struct {
		template, line, message string
		code                    renderer.Code
	}{
		{`{{ index .observed.resources "a" }}`, "index", ".observed.resources is absent", renderer.AbsentField},
		{"a: 1\n{{ $xr.spec.password | b64enc }}", "b64enc", "spec.password is absent", renderer.AbsentField},
		{"{{ define \"d\" }}\n{{ upper 1 }}{{ end }}\n{{ include \"d\" . }}", "upper 1", "expected string", renderer.Other},
		{"a: 1\n{{ required 1 }}", "required", `"required" not defined`, renderer.BadTemplate},
		{`{{ env "HOME" }}`, "env", `"env" not defined`, renderer.BadTemplate},
		{"kind: Thing\nmetadata:\n  name: a", "metadata:", "no resource name", renderer.Unnamed},
		{thing + "    other: {{ true }}", "other:", "not a string", renderer.BadOutput},
		{thing + "spec:\n  a: 1\n  b: {{ \"x: y\" }}\n  c: 1", "b: {{", "not valid YAML", renderer.BadOutput},
		{thing + "spec:\n  a: 1\n b: 2\n  c: 1", "b: 2", "not valid YAML", renderer.BadOutput},
		{`{{ range until 100000000 }}{{ end }}`, "until", "too much", renderer.Other},
		{`{{ range 100000000 }}{{ $a := 1 }}{{ end }}`, "range", "too much", renderer.Other},
		{`{{ define "d" }}{{ include "d" . }}{{ end }}{{ include "d" . }}`, "define", "without end", renderer.Other},
	} {
		s := pipelineOf(t, templateStep("render", test.template))
		problem := s.fail(s.input(`{}`))
		s.wantLine(problem.Place, test.line)
		if problem.Code != test.code || !strings.Contains(problem.Message, test.message) || problem.Deliberate {
			t.Errorf("%s: got %+v", test.template, problem)
		}
	}
}

func TestFailIsDeliberate(t *testing.T) {
	s := pipelineOf(t, templateStep("render", `{{ if $xr.spec.big }}{{ fail "too big" }}{{ end }}`))
	if problem := s.fail(s.input(`{big: true}`)); !problem.Deliberate || problem.Message != "too big" {
		t.Errorf("got %+v", problem)
	}
}

func TestClockAndRandomnessFollowTheTickAlone(t *testing.T) {
	for _, action := range []string{
		"randAlphaNum 9", "uuidv4", "now", `date "2006-01-02" nil`, "randInt 0 2", `randomChoice "a" "b"`, `keys (dict "a" 1 "b" 2)`,
		`(genCA "a" 1).Cert`, `genPrivateKey "rsa"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, "randBytes 8",
	} {
		s := pipelineOf(t, templateStep("render", thing+"spec: {{ "+action+" | toString | quote }}"))
		in := s.input(`{}`)
		first := s.succeed(in)
		again := s.succeed(in)
		in.Tick = 1
		if specOfThing(first) != specOfThing(again) || specOfThing(first) == specOfThing(s.succeed(in)) || !OutcomeOf(first).Volatile {
			t.Errorf("%s gives %v", action, specOfThing(first))
		}
	}
}

func TestATemplateCannotChangeItsInput(t *testing.T) {
	s := pipelineOf(t, templateStep("first", `{{ $_ := set $xr.spec.tags "a" 2 }}`), templateStep("second", thing+"spec: {{ toJson $xr.spec.tags }}"))
	wantJSON(t, specOfThing(s.succeed(s.input(`{tags: {a: 1}}`))), `{"a":1}`)
}

func TestAMapThatHoldsItselfIsNotPrinted(t *testing.T) {
	for _, action := range []string{`set $xr "self" (list $xr)`, `merge $xr (dict "self" $xr)`} {
		s := pipelineOf(t, templateStep("render", "{{ "+action+" }}"))
		if result := s.succeed(s.input(`{}`)); len(result.Gaps) != 1 {
			t.Errorf("%s leaves %+v", action, result.Gaps)
		}
	}
}

func TestTemplatesInFiles(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"a.yaml": `{{ define "size" }}3{{ end }}`, "b/thing.yaml": thing + "spec:\n  size: {{ include \"size\" . }}\n", ".hidden": "{{ broken",
	} {
		if err := source.WriteFile(filepath.Join(root, "app", "templates", name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	from := func(dirPath string) subject {
		text := pipelineText(stepText("render", "function-go-templating", "source: FileSystem\nfileSystem: {dirPath: "+dirPath+"}"))
		return parse(t, filepath.Join(root, "app", "composition.yaml"), text, Surroundings{Root: root})
	}
	s := from("/mnt/templates")
	result := s.succeed(s.input(`{}`))
	wantJSON(t, specOfThing(result), `{"size":3}`)
	if at := result.Place(inThing("spec.size")); filepath.Base(at.File) != "thing.yaml" || at.Line != 8 || len(s.Files()) != 3 {
		t.Errorf("the field is at %s, and the files are %v", at, s.Files())
	}
	if result := from("/elsewhere").succeed(s.input(`{}`)); len(result.Gaps) != 1 || !result.IsUnknown(fieldpath.New("resources")) {
		t.Errorf("a folder that is not found leaves %+v", result.Gaps)
	}
}

func TestReadingFollowsVariablesAndHelpers(t *testing.T) {
	s := pipelineOf(t, templateStep("render", `
{{- define "d" }}{{ if eq .spec.tier "gold" }}{{ end }}{{ end }}
{{- $params := $xr.spec | default dict }}
{{- include "d" (dict "spec" $params) }}
{{- range $params.ports }}{{ if gt (int .number) 1024 }}{{ end }}{{ end }}
{{- range until (int $params.count) }}{{ end }}
{{- $sizes := dict "small" 1 "large" 2 }}{{ $_ := index $sizes $params.size }}
{{- $_ := dig "status" "atProvider" "id" "" (getComposedResource . "db") }}
{{- $_ := (index .context "apiextensions.crossplane.io/environment").region }}
`+thing))
	reading := s.Reading()
	hints := reading.Hints()
	wantJSON(t, []any{hints.Of("tier").Texts, hints.Of("number").Numbers, hints.Of("count").Counted, hints.Of("size").Texts}, `[["gold"],[1024],true,["large","small"]]`)
	wantJSON(t, reading.ResourceKeys(), `["thing"]`)
	for part, want := range map[renderer.InputPart]string{renderer.Observed: "db status atProvider id", renderer.Environment: "region"} {
		if !slices.ContainsFunc(reading.Reads(part), func(read renderer.Read) bool { return strings.Join(read.Path, " ") == want }) {
			t.Errorf("%q is not among %v", want, reading.Reads(part))
		}
	}
}

var oddTemplates = []string{
	thing + "spec:\n  a: {{ $xr.spec.a | quote }}\n  b: [{{ range $i, $v := $xr.spec.b }}{{ $v }},{{ end }}]",
	`{{ define "d" }}{{ set . "a" . | len }}{{ end }}{{ include "d" (dict) }}{{ with .context.a }}{{ . }}{{ else }}a: [{{ end }}`,
	`{"kind": "App", "apiVersion": "example.org/v1", "status": {"a": 1}} {"kind": 1}`,
	thing + "spec: &a\n  é: |\n    {{ $xr.spec.a }}\n  # c\n  ? k\n  : - {{ toYaml $xr.spec | nindent 6 }}\nb: *a\n--- # d\n",
}

func FuzzTemplate(f *testing.F) {
	for _, template := range oddTemplates {
		f.Add(template)
	}
	f.Fuzz(everythingHasALine)
}

func TestSplicedTemplatesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		template := oddTemplates[random.IntN(len(oddTemplates))]
		donor := oddTemplates[random.IntN(len(oddTemplates))]
		cut := random.IntN(len(template))
		from := random.IntN(len(donor))
		inserted := donor[from:min(len(donor), from+random.IntN(12))]
		everythingHasALine(t, strings.ToValidUTF8(template[:cut]+inserted+template[min(len(template), cut+random.IntN(4)):], "\r"))
	}
}

// everythingHasALine renders a template behind a step that is not run, and asks for every place.
func everythingHasALine(t *testing.T, template string) {
	input := renderer.Object{"source": "Inline", "inline": renderer.Object{"template": `{{ $xr := .observed.composite.resource }}` + template}}
	steps := []any{
		renderer.Object{"step": "a", "functionRef": renderer.Object{"name": "foreign"}},
		renderer.Object{"step": "b", "functionRef": renderer.Object{"name": "function-go-templating"}, "input": input},
	}
	text, err := yaml.Marshal(renderer.Object{"spec": renderer.Object{"pipeline": steps}})
	if err != nil {
		return
	}
	s := parse(t, "composition.yaml", string(text), Surroundings{APIVersion: "example.org/v1", Kind: "App"})
	s.wantLinesEverywhere()
}

func TestConnectionKeysAreReadFromTheText(t *testing.T) {
	const start = "apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: CompositeConnectionDetails\n"
	for text, want := range map[string][]string{
		"{{ if .a }}\ndata: {}\n{{ else }}\ndata:\n  user: a\n  {{- with .b }}\n  tls.crt: {{ . }}\n  {{- end }}\n{{ end }}\n" + thing: {"tls.crt", "user"},
		"data:\n{{- range $key, $value := .a }}\n  {{ $key }}: {{ $value }}\n{{- end }}":                                               {renderer.Any},
	} {
		if got := pipelineOf(t, templateStep("render", start+text)).ConnectionKeys(); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q, for\n%s", got, want, text)
		}
	}
}
