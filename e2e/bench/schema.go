package main

import (
	"fmt"
	"slices"
	"strings"
)

// The heavy workload's schema is synthetic: the Kubernetes fields that the transform sets,
// padded to about the size of the real meta/v1, core/v1 and apps/v1 (565 kB).
type schemaPackage struct {
	name    string
	imports []string
	// fillers is the number of definitions that exist only for their size.
	fillers     int
	definitions []definition
}

type definition struct {
	name    string
	fillers int
	// fields are "name: type".
	fields []string
}

const stringMap = "{[string]: string}"

func topLevel(more ...string) []string {
	return append([]string{"apiVersion: string", "kind: string", "metadata: metav1.#ObjectMeta"}, more...)
}

var schemaPackages = []schemaPackage{
	{"meta", nil, 60, []definition{
		{"ObjectMeta", 12, []string{"name: string", "namespace: string", "labels: " + stringMap}},
		{"LabelSelector", 1, []string{"matchLabels: " + stringMap}},
	}},
	{"core", []string{"meta"}, 210, []definition{
		{"ConfigMap", 2, topLevel("data: " + stringMap)},
		{"ServiceAccount", 3, topLevel()},
		{"Service", 1, topLevel("spec: #ServiceSpec")},
		{"ServiceSpec", 18, []string{"selector: " + stringMap, "ports: [...#ServicePort]"}},
		{"ServicePort", 3, []string{"name: string", "port: int32", "targetPort: int | string"}},
		{"PodTemplateSpec", 0, []string{"metadata: metav1.#ObjectMeta", "spec: #PodSpec"}},
		{"PodSpec", 40, []string{"serviceAccountName: string", "containers: [...#Container]"}},
		{"Container", 17, []string{
			"name: string", "image: string", "ports: [...#ContainerPort]", "env: [...#EnvVar]", "envFrom: [...#EnvFrom]",
			"resources: #Resources", "readinessProbe: #Probe", "securityContext: #SecurityContext",
		}},
		{"ContainerPort", 3, []string{"name: string", "containerPort: int32"}},
		{"EnvVar", 1, []string{"name: string", "value: string"}},
		{"EnvFrom", 2, []string{"configMapRef: {name?: string}"}},
		{"Resources", 1, []string{"requests: {[string]: number | string}", "limits: {[string]: number | string}"}},
		{"Probe", 9, []string{"httpGet: #HTTPGet"}},
		{"HTTPGet", 3, []string{"path: string", "port: int | string"}},
		{"SecurityContext", 10, []string{"runAsNonRoot: bool", "readOnlyRootFilesystem: bool"}},
	}},
	{"apps", []string{"meta", "core"}, 28, []definition{
		{"Deployment", 1, topLevel("spec: #DeploymentSpec")},
		{"DeploymentSpec", 5, []string{"replicas: int32", "selector: metav1.#LabelSelector", "template: corev1.#PodTemplateSpec"}},
	}},
}

const fillerComment = "// Filler text that stands in for the documentation of a generated schema field.\n"

func (p schemaPackage) text() string {
	var text strings.Builder
	define := func(name string, fields []string) {
		fmt.Fprintf(&text, "\n%s#%s: {", fillerComment, name)
		for _, field := range fields {
			fmt.Fprintf(&text, "\n%s\t%s\n", strings.Repeat("\t"+fillerComment, 4), strings.Replace(field, ":", "?:", 1))
		}
		text.WriteString("}\n")
	}
	text.WriteString("package v1\n")
	for _, other := range p.imports {
		fmt.Fprintf(&text, "\nimport %[1]sv1 \"schemas.example.com/%[1]s/v1\"\n", other)
	}
	for n := range p.fillers {
		define(fmt.Sprint("Filler", n), fillerFields(2+n%6, n, n/2))
	}
	for n, d := range p.definitions {
		define(d.name, slices.Concat(d.fields, fillerFields(d.fillers, n, p.fillers)))
	}
	return text.String()
}

// fillerFields have mixed types. They refer only to fillers numbered under below, so there is no cycle.
func fillerFields(count, seed, below int) []string {
	var fields []string
	for i := range count {
		types := []string{"string", "int32", "bool", `"A" | "B" | "C"`, "[...string]", stringMap}
		if below > 0 {
			reference := fmt.Sprint("#Filler", (seed*7+i*13)%below)
			types = append(types, reference, "[..."+reference+"]")
		}
		fields = append(fields, fmt.Sprintf("filler%d: %s", i, types[(seed+i)%len(types)]))
	}
	return fields
}
