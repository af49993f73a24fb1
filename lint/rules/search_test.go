package rules_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/stage"
	"github.com/cuegate/cuegate/lint/rules"
)

// A fixture's value that ends up in a Secret is in no finding, however short it is.
func TestSearchHidesSecrets(t *testing.T) {
	files, _, _ := unpack(txtar.Parse([]byte(`
-- api.cue --
package app

#API: {group: "example.com", version: "v1", kind: "App", plural: "apps"}
#Spec: {pin: string, token: string, port: *1 | int & >=0 & <=9}
-- transform.cue --
package app

out: {
	input: {spec: #Spec, metadata: {...}}
	resources: secret: {ready: "Ready", object: {
		apiVersion: "v1", kind: "Secret"
		stringData: {pin: input.spec.pin, url: "https://\(input.spec.token)@example.com/\(div(1, input.spec.port))"}
	}}
}
-- tests/basic.txtar/xr.yaml --
spec: {pin: q7z, token: marker-token}
-- tests/basic.txtar/want.cue --
resources: {}
`)))
	report, err := check.Run(t.Context(), rules.Set(), stage.Options{Paths: []string{writeTree(t, files)}})
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(report.Findings)
	if text := string(data); err != nil || !strings.Contains(text, "spec.port is 0") || strings.Contains(text, "q7z") || strings.Contains(text, "marker-token") {
		t.Errorf("findings: %s, %v", text, err)
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, example := range []string{"webapp", "database", "service"} {
		b.Run(example, func(b *testing.B) {
			for b.Loop() {
				report, err := check.Run(b.Context(), rules.Set(), stage.Options{Paths: []string{filepath.Join("../../examples", example)}})
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(report.Modules[0].Inputs), "inputs")
			}
		})
	}
}
