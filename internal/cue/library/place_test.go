package library

import (
	"errors"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

const twoWorkloads = `package m
import "cuegate.dev/traits"
#Spec: {host: string}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}, environment: {...}, observedResources: {}}
_web: traits.#Workload & { // web
	input: out.input
	image: "example.com/shop:1" // image
	ports: http: 8080 // port
	traits: {
		ingress: rules: [
			{host: "a.example.com"},
			{host: out.input.spec.host}, // host
		]
		scaler: { // scaler
			cpuUtilization: 7
			maxReplicas:    7 // most
		}
		pvcs: {
			a: {size: "1Gi", accessModes: ["ReadWriteMany"]}
			b: { // claim
				size: "1Gi" // size
			}
		}
	}
}
out: _worker: traits.#Workload & {
	input:     out.input
	component: "worker"
	image:     "example.com/shop:1"
	traits: scaler: maxReplicas: 7 // worker
}
out: resources: {
	_web.resources
	for key, entry in out._worker.resources {(key): entry}
	own: object: {apiVersion: "v1", kind: "ConfigMap"} // own
}
`

func lineOf(text, mark string) int {
	before, _, _ := strings.Cut(text, "// "+mark+"\n")
	return strings.Count(before, "\n") + 1
}

func TestFieldsArePlacedOnTheirInputs(t *testing.T) {
	m, err := loadWith(t, twoWorkloads)
	must(t, err)
	result, err := m.Render(engine.Input{Name: "shop", Namespace: "team", Spec: engine.Object{"host": "b.example.com"}})
	must(t, err)
	object := func(key string, keys ...string) engine.Path {
		return fieldpath.New("resources", key, "object").Key(keys...)
	}
	for mark, path := range map[string]engine.Path{
		"web":    object("service", "kind"),
		"image":  object("workload", "spec", "template", "spec", "containers").Index(0).Key("image"),
		"port":   object("service", "spec", "ports").Index(0).Key("port"),
		"host":   object("ingress", "spec", "rules").Index(1).Key("host"),
		"scaler": object("hpa", "spec", "minReplicas"),
		"most":   object("hpa", "spec", "maxReplicas"),
		"claim":  object("pvc-b", "kind"),
		"size":   object("pvc-b", "spec", "resources", "requests", "storage"),
		"worker": object("worker-hpa", "spec", "maxReplicas"),
		"own":    object("own", "data"),
	} {
		if got, want := result.Place(path), lineOf(twoWorkloads, mark); got.Line != want {
			t.Errorf("%s is placed on line %d, want %d", path, got.Line, want)
		}
	}
}

func TestRefusalInALetHasItsLine(t *testing.T) {
	const transform = `package m
import "cuegate.dev/traits"
out: input: {spec: {}, metadata: {name: string, namespace?: string}, environment: {...}, observedResources: {}}
let Web = traits.#Workload & {
	input: out.input
	image: "example.com/shop:1"
	traits: {
		scaler: {minReplicas: 3, maxReplicas: 2} // here
	}
}
out: resources: Web.resources
`
	m, err := loadWith(t, transform)
	must(t, err)
	_, err = m.Render(engine.Input{Name: "shop", Namespace: "team"})
	if failure, ok := errors.AsType[*engine.Error](err); !ok || failure.Problems[0].Place.Line != lineOf(transform, "here") {
		t.Errorf("want line %d, got %v", lineOf(transform, "here"), err)
	}
}
