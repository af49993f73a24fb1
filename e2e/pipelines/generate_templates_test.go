package pipelines

import (
	"fmt"
	"strings"
)

const preamble = `
{{- define "pair" }}{{ .key }}: {{ .value | toJson }}{{ end }}
{{- $xr := .observed.composite.resource }}
{{- $spec := $xr.spec }}
{{- $env := index .context "apiextensions.crossplane.io/environment" | default dict }}
`

// values are what a field can be given.
var values = lines(`
{{ $spec.text }}
{{ $spec.text | quote }}
{{ $spec.text | toString | b64enc }}
{{ $spec.text | default "none" | upper | squote }}
{{ $spec.text | toString | sha256sum | trunc 8 | quote }}
"{{ $spec.absent }}"
{{ $spec.absent | quote }}
{{ $spec.absent | toString }}
{{ $spec.absent.deeper }}
{{ printf "%s-%d-%v" $spec.tier $spec.count $spec.ratio | quote }}
{{ printf "%s" $spec.count | quote }}
{{ $spec.count }}
{{ mul $spec.count 3 }}
{{ divf $spec.count 4 }}
{{ $spec.ratio }}
{{ kindOf $spec.ratio }}
{{ typeOf $spec.count }}
{{ $spec.digits }}
{{ $spec.digits | int }}
{{ $spec.flag }}
{{ if $spec.flag }}yes{{ else if $spec.list }}off{{ else }}~{{ end }}
{{ gt (int $spec.count) 2 | ternary "many" "few" }}
{{ $spec.list }}
{{ toJson $spec.list }}
{{ $spec.list | default list | uniq | join "," | quote }}
{{ toYaml $spec.tags | nindent 4 }}
{{ toYaml $spec.items | quote }}
{{ $spec.tags | default dict | keys | sortAlpha | toJson }}
{{ merge (dict "own" 1) ($spec.tags | default dict) | toJson }}
{{ $_ := set $spec "tier" "changed" }}{{ $spec.tier }}
[{{ range $i, $item := $spec.items }}{i: {{ $i }}, port: {{ $item.port | default 8080 }}},{{ end }}]
{ {{ range $key, $value := $spec.tags }}{{ include "pair" (dict "key" $key "value" $value) }},{{ end }} }
{ {{ template "pair" dict "key" 1 "value" $spec.text }} }
{{ $spec.json | default "{}" | fromYaml | toJson }}
{{ $spec.json | default "{}" | fromJson | toJson }}
{{ (getCompositeResource .).metadata.uid }}
{{ dig "annotations" "example.org/note" "none" $xr.metadata }}
{{ $xr.status.id | default "none" }}
{{ .observed.resources.first.resource.status.port }}
{{ getComposedResource . "second" | toJson }}
{{ getComposedConnectionDetails . "first" | toJson }}
{{ (getResourceCondition "Ready" (getComposedResource . "first")).Status | quote }}
{{ (getResourceCondition "Synced" .observed.resources.second).Reason | quote }}
{{ getResourceCondition "Ready" (getComposedResource . "third") | toJson }}
{{ toJson .desired.resources }}
{{ toJson .extraResources }}
{{ toJson .requiredResources }}
{{ getExtraResources . "named" | toJson }}
{{ getExtraResourcesFromContext . "labelled" | len }}
{{ (getCredentialData . "login").user | toString | quote }}
{{ toJson .credentials }}
{{ $env.region }}
{{ toJson $env.nested }}
{{ $env.limit }}
{{ toDate "2006-01-02" "2024-02-29" | dateModify "36h" | date "Jan 2 15:04" | quote }}
{{ randAlphaNum 12 | len }}
{{ encryptAES "key" "text" | decryptAES "key" }}
{{ semverCompare ">=1.2" "1.3.0" }}
{{ until 3 | toJson }}
{a: 1, a: 2, 010: 0x1f, on: 1_000, t: 2024-01-01, f: 1.0}
`)

// riskyValues fail for some inputs, or for all.
var riskyValues = lines(`
{{ $spec.text | b64enc }}
{{ index .observed.resources "first" | toJson }}
{{ index $xr.metadata.annotations "example.org/note" }}
{{ eq $spec.ratio 1 }}
{{ lt $spec.count 2.5 }}
{{ len $spec.list }}
{{ first $spec.list }}
{{ div 12 $spec.count }}
{{ $spec.text.deeper }}
{{ if eq $spec.tier "other" }}{{ fail "no such tier" }}{{ end }}
{{ toYaml $spec.tags }}
{{ env "HOME" }}
{{ include "absent" . }}
.inf
`)

const order = "apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1\nkind: "

// orders are documents that are not composed resources.
var orders = []string{
	"",
	"# only a comment",
	"apiVersion: example.org/v1\nkind: App\nstatus: {tier: {{ $spec.tier | quote }}, nested: {a: {{ toJson $spec.count }}}}\nspec: {ignored: true}",
	"apiVersion: example.org/v1\nkind: App\nstatus: {tier: '', nested: {b: {{ toJson $spec.list }}, a: 0}, list: [1]}",
	"apiVersion: example.org/v1\nkind: App\nmetadata: {annotations: {gotemplating.fn.crossplane.io/ready: '{{ if $spec.flag }}True{{ else }}False{{ end }}'}}",
	order + "Context\ndata: {example.org/own: {a: {{ toJson $spec.tags }}}}",
	order + "Context\ndata: {example.org/own: {b: 2, a: {a: ''}}, apiextensions.crossplane.io/environment: {region: west, nested: {d: 4}}}",
	order + "CompositeConnectionDetails\ndata: {url: {{ toString $spec.text | b64enc | quote }}}",
	order + "CompositeConnectionDetails\ndata: {user: {{ .observed.resources.first.connectionDetails.user }}, digits: {{ $spec.digits }}}",
	order + "ClaimConditions\nconditions: [{type: Custom, status: '{{ if $spec.flag }}True{{ end }}', reason: Given, message: text, target: CompositeAndClaim}]",
	order + "ExtraResources\nrequirements:\n  named: {apiVersion: v1, kind: ConfigMap, namespace: team, matchName: {{ $spec.tier | default `none` }}}",
	order + "ExtraResources\nrequirements:\n  labelled: {apiVersion: v1, kind: ConfigMap, matchLabels: {role: lookup}}",
	order + "ExtraResources\nrequirements:\n  config: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, matchName: base}\n" +
		"{{- with getExtraResources . `config` }}\n  chained: {apiVersion: v1, kind: ConfigMap, namespace: team, matchName: {{ (first .).resource.data.tier }}}{{ end }}",
	`{{ range $spec.items }}` + "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .name }}\n  annotations:\n    {{ setResourceNameAnnotation .name }}\n{{ end }}",
}

// riskyOrders fail for some inputs, or for all.
var riskyOrders = []string{
	"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: unnamed}",
	"apiVersion: v1\nmetadata: {name: no-kind}",
	"just text",
	"{{ if $spec.flag }}--- text{{ end }}",
	"apiVersion: example.org/v1\nkind: App\nmetadata:\n  annotations:\nstatus: {}",
	"apiVersion: example.org/v1\nkind: App\nstatus: {{ toJson $spec.list }}",
	"apiVersion: example.org/v1\nkind: App\nmetadata:\nstatus:",
	order + "Unknown",
	order + "Context",
	order + "ClaimConditions\nconditions: [{type: Ready, status: 'True'}]",
	order + "ExtraResources\nrequirements:\n  restless: {apiVersion: v1, kind: ConfigMap, namespace: team, matchName: " +
		"{{ with getExtraResources . `restless` }}{{ (first .).resource.data.next }}{{ else }}small{{ end }}}",
}

var readyAnnotations = lines(`
"True"
"True"
"False"
Unspecified
{{ (getResourceCondition "Ready" (getComposedResource . "first")).Status | quote }}
{{ if eq $spec.tier "other" }}True{{ else }}"True"{{ end }}
`)

func (g generator) document() string {
	switch {
	case g.oneIn(50):
		return pick(g, riskyOrders...)
	case g.oneIn(2):
		return pick(g, orders...)
	}
	text := fmt.Sprintf("apiVersion: example.org/v1\nkind: Thing\nmetadata:\n  annotations:\n    {{ setResourceNameAnnotation %q }}\n", pick(g, resourceNames...))
	if g.oneIn(2) {
		text += "    gotemplating.fn.crossplane.io/ready: " + pick(g, readyAnnotations...) + "\n"
	}
	text += "spec:\n  tags: {a: template}\n  items: [{name: one}, {name: two}]\n"
	for i, value := range some(g, 8, values) {
		if g.oneIn(60) {
			value = pick(g, riskyValues...)
		}
		text += fmt.Sprintf("  field%d: %s\n", i, value)
	}
	return text
}

func (g generator) templateStep() object {
	documents := []string{preamble}
	for range 1 + g.IntN(5) {
		documents = append(documents, g.document())
	}
	input := inlineTemplate(strings.Join(documents, pick(g, "\n---\n", "\n--- # next\n", "\n---\r\n")))
	switch g.IntN(40) {
	case 0, 1, 2:
		input["inline"] = parse(fmt.Sprintf(`{templates: [%q, %q]}`, documents[0], strings.Join(documents[1:], "\n---\n")))
	case 3:
		input["options"] = []any{pick(g, "missingkey=error", "missingkey=zero")}
	case 4:
		input["delims"] = object{"left": "<<", "right": ">>"}
		input["inline"] = object{"template": strings.NewReplacer("{{", "<<", " }}", " >>").Replace(strings.Join(documents, "\n---\n"))}
	case 5:
		input["source"] = "Environment"
		input["environment"] = object{"key": "template"}
	}
	added := stepOf(templating, input)
	if g.oneIn(4) {
		added["credentials"] = parse(`[{name: login, source: Secret, secretRef: {name: login, namespace: team}}]`)
	}
	if g.oneIn(6) {
		added["requirements"] = parse(`{requiredResources: [{requirementName: declared, apiVersion: v1, kind: ConfigMap, name: small, namespace: team}]}`)
	}
	return added
}
