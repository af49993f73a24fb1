package openapi_test

import (
	"flag"
	"fmt"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"

	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/cue/definition"
	"github.com/cuegate/cuegate/internal/kube/customresource"
	"github.com/cuegate/cuegate/internal/testing/schematest"
)

var schemas = flag.Uint64("schemas", 150, "how many random schemas the property test tries")

func ownAll(string) bool { return true }

// server judges specs with the API server's code, against the CRD that a module gets.
type server struct {
	module     schematest.Module
	kind       *customresource.Kind
	structural *structural.Structural
}

// serve returns the server for a #Spec, or nil where there is no valid CRD, and all problems.
func serve(t testing.TB, fields, definitions string) (*server, []xrd.Problem) {
	t.Helper()
	module, err := schematest.Compile("Sample", fields, definitions)
	if err != nil {
		t.Fatalf("%v\n%s", err, module.Source)
	}
	return serveModule(t, module)
}

func serveModule(t testing.TB, module schematest.Module) (*server, []xrd.Problem) {
	t.Helper()
	d, problems := definition.FromModule(module.Value, schematest.Own)
	if d == nil {
		return nil, problems
	}
	if refused := d.Validate(); refused != nil {
		return nil, append(problems, refused...)
	}
	kind, err := customresource.New(d.CRD)
	if err != nil {
		t.Fatal(err)
	}
	var root apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(d.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema, &root, nil); err != nil {
		t.Fatal(err)
	}
	s := &server{module: module, kind: kind}
	if s.structural, err = structural.NewStructural(&root); err != nil {
		t.Fatal(err)
	}
	return s, problems
}

func (s *server) admit(spec string) (stored any, refusal error) {
	object, problems := s.kind.Admit(s.module.Composite(spec))
	if problems != nil {
		return nil, fmt.Errorf("%+v", problems)
	}
	// An apply lets some unknown fields through to be pruned, where kubectl create refuses them.
	if unknown := pruning.PruneWithOptions(object, s.structural, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); unknown != nil {
		return nil, fmt.Errorf("unknown fields %v", unknown)
	}
	return object["spec"], nil
}

// agrees reports whether the server admits spec, and fails the test if CUE disagrees.
func (s *server) agrees(t testing.TB, spec string) bool {
	t.Helper()
	stored, refusal := s.admit(spec)
	if err := s.module.Compare(spec, stored, refusal); err != nil {
		t.Errorf("%v\n%s", err, s.module.Source)
	}
	return refusal == nil
}

func TestEachFeatureMeansWhatItMeansToCUE(t *testing.T) {
	for _, c := range schematest.Cases {
		t.Run(c.Name, func(t *testing.T) {
			s, problems := serve(t, c.Field, c.Definitions)
			if problems != nil {
				t.Fatalf("%+v", problems)
			}
			for _, value := range c.Admitted {
				if !s.agrees(t, schematest.Spec(value)) {
					t.Errorf("refused %s", schematest.Spec(value))
				}
			}
			for _, value := range c.Refused {
				if s.agrees(t, schematest.Spec(value)) {
					t.Errorf("admitted %s", schematest.Spec(value))
				}
			}
		})
	}
}

func TestRandomSchemasAgreeWithCUE(t *testing.T) {
	var tried, admitted int
	for seed := range *schemas {
		sample := schematest.Generate(seed, 12)
		s, problems := serve(t, sample.Fields, sample.Definitions)
		if problems != nil {
			t.Errorf("seed %d: %+v\n%s\n%s", seed, problems, sample.Fields, sample.Definitions)
			continue
		}
		for _, spec := range sample.Specs {
			if tried++; s.agrees(t, spec) {
				admitted++
			}
		}
	}
	t.Logf("%d schemas, %d specs, %d admitted", *schemas, tried, admitted)
	if admitted < tried/5 || admitted > tried*4/5 {
		t.Errorf("%d of %d specs are admitted; the sample must show both verdicts", admitted, tried)
	}
}
