package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

// installSchemas gives the real server the CRD of each module.
func installSchemas(t *testing.T, cluster *harness.Cluster, modules []schematest.Module) {
	t.Helper()
	var manifests []string
	for _, m := range modules {
		d, problems := definition.FromModule(m.Value, func(string) bool { return true })
		if problems != nil {
			t.Fatalf("%+v\n%s", problems, m.Source)
		}
		data, err := json.Marshal(d.CRD)
		if err != nil {
			t.Fatal(err)
		}
		manifests = append(manifests, string(data))
	}
	cluster.Apply(t, strings.Join(manifests, "\n---\n"))
}

// agreesOnSpec reports whether the real server admits a spec, and fails the test if CUE disagrees.
func agreesOnSpec(t *testing.T, cluster *harness.Cluster, m schematest.Module, spec string) bool {
	t.Helper()
	client, err := cluster.Resource(schematest.Group+"/v1", m.Kind, "default")
	if err != nil {
		t.Fatal(err)
	}
	object := &unstructured.Unstructured{Object: m.Composite(spec)}
	var stored any
	created, refusal := client.Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
	if refusal == nil {
		stored = created.Object["spec"]
	}
	if err := m.Compare(spec, stored, refusal); err != nil {
		t.Errorf("%v\n%s", err, m.Source)
	}
	// An apply reads the schema by other code, and unlike a create refuses a stray null.
	if refusal == nil && !strings.Contains(spec, "null") {
		if _, err := cluster.TryApply(t.Context(), object, true); err != nil {
			t.Errorf("%s can be created but not applied: %v\n%s", spec, err, m.Source)
		}
	}
	return refusal == nil
}

func TestSchemaFeaturesOnTheRealServer(t *testing.T) {
	cluster := harness.Shared(t)
	var modules []schematest.Module
	for i, c := range schematest.Cases {
		m, err := schematest.Compile(fmt.Sprintf("Feature%d", i), c.Field, c.Definitions)
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, m)
	}
	installSchemas(t, cluster, modules)
	for i, c := range schematest.Cases {
		for _, value := range c.Admitted {
			if !agreesOnSpec(t, cluster, modules[i], schematest.Spec(value)) {
				t.Errorf("%s: refused %s", c.Name, schematest.Spec(value))
			}
		}
		for _, value := range c.Refused {
			if agreesOnSpec(t, cluster, modules[i], schematest.Spec(value)) {
				t.Errorf("%s: admitted %s", c.Name, schematest.Spec(value))
			}
		}
	}
	t.Logf("%d features", len(modules))
}

func TestRandomSchemasOnTheRealServer(t *testing.T) {
	const schemas, specs = 30, 12
	cluster := harness.Shared(t)
	var modules []schematest.Module
	var samples []schematest.Sample
	for seed := range uint64(schemas) {
		sample := schematest.Generate(seed, specs)
		m, err := schematest.Compile(fmt.Sprintf("Random%d", seed), sample.Fields, sample.Definitions)
		if err != nil {
			t.Fatal(err)
		}
		modules, samples = append(modules, m), append(samples, sample)
	}
	installSchemas(t, cluster, modules)
	admitted := 0
	for i, sample := range samples {
		for _, spec := range sample.Specs {
			if agreesOnSpec(t, cluster, modules[i], spec) {
				admitted++
			}
		}
	}
	t.Logf("%d schemas, %d specs, %d admitted", schemas, schemas*specs, admitted)
	if admitted == 0 || admitted == schemas*specs {
		t.Error("the sample must show both verdicts")
	}
}
