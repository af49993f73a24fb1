package library

import (
	"bytes"
	"os"
	"testing"

	"github.com/cuegate/cuegate/engine"
)

const example = "../../../examples/service"

func TestExampleIsShortAndCurrent(t *testing.T) {
	if *update {
		_, err := Install(example, true)
		must(t, err)
	}
	if left := states(t, example); len(left) > 0 {
		t.Errorf("run `cuegate lib --force examples/service`: %v", left)
	}
	transform, err := os.ReadFile(example + "/transform.cue")
	must(t, err)
	if lines := bytes.Count(transform, []byte("\n")); lines > 60 {
		t.Errorf("the transform has %d lines, and the manual promises at most 60", lines)
	}
}

func TestExampleFixtures(t *testing.T) {
	t.Setenv("CUE_REGISTRY", "none")
	m, err := engine.Load(example, engine.Options{})
	must(t, err)
	runFixtures(t, m, example)
}

func BenchmarkExample(b *testing.B) {
	b.Setenv("CUE_REGISTRY", "none")
	m, err := engine.Load(example, engine.Options{})
	must(b, err)
	name := engine.Object{"name": "platform"}
	input := engine.Input{
		Name: "shop", Namespace: "team",
		Spec: engine.Object{"image": "shop:1", "host": "shop.example.com", "secrets": []any{"TOKEN"}, "allowFrom": []any{"checkout"}},
		Environment: engine.Object{"capabilities": engine.Object{
			"controllerType": "gateway", "gateway": name, "issuerRef": name, "secretStoreRef": name,
			"trafficSources": []any{engine.Object{"namespace": "gateways"}},
		}},
	}
	b.ReportAllocs()
	for b.Loop() {
		_, err := m.Render(input)
		must(b, err)
	}
}
