package kinddef

import (
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const bucket = `
spec:
  group: s3.example.org
  names: {kind: Bucket}
  versions:
  - {name: v1alpha1, served: false}
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object}
          spec:
            type: object
            required: [region, policy]
            properties:
              region: {type: string, description: "Where it is.\nlost: true"}
              policy: {type: string, enum: [Delete, '\(x)'], default: Delete}
              string: {type: integer}
              tags: {type: object, additionalProperties: {type: string}}
              ports: {type: array, items: {x-kubernetes-int-or-string: true}}
              raw: {type: object, nullable: true, x-kubernetes-preserve-unknown-fields: true}
`

func TestTheDefinitionAcceptsWhatTheCRDDoes(t *testing.T) {
	var crd extv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(bucket), &crd); err != nil {
		t.Fatal(err)
	}
	files, err := Files(&crd)
	if err != nil || len(files) != 1 || files[0].Path != "s3.example.org/v1/bucket_gen.cue" {
		t.Fatalf("got %v, %v", files, err)
	}
	text := string(files[0].Data)
	if !strings.Contains(text, "// Where it is.\n\t\t// lost: true\n\t\tregion!:") {
		t.Errorf("the description is not above its field:\n%s", text)
	}
	use := func(spec string) cue.Value {
		return cuecontext.New().CompileString(text + "x: #Bucket & {spec: {" + spec + "}}").LookupPath(cue.ParsePath("x"))
	}
	for spec, valid := range map[string]bool{
		`region: "a", policy: #"\(x)"#, "string": 1, tags: a: "b", ports: [1, "a"], raw: b: 1`: true,
		`region: "a", raw: null`:      true,
		`policy: "Delete"`:            false,
		`region: "a", regoin: "b"`:    false,
		`region: "a", policy: "Keep"`: false,
		`region: "a", tags: a: 1`:     false,
	} {
		if err := use(spec).Validate(cue.Concrete(true)); (err == nil) != valid {
			t.Errorf("%s: got %v", spec, err)
		}
	}
	const plain = `{"apiVersion":"s3.example.org/v1","kind":"Bucket","spec":{"region":"a"}}`
	if got, err := use(`region: "a"`).MarshalJSON(); string(got) != plain {
		t.Errorf("the definition adds to an object: %s, %v", got, err)
	}
}

func TestANameThatLeavesTheFolderIsRejected(t *testing.T) {
	var crd extv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(strings.Replace(bucket, "s3.example.org", "../..", 1)), &crd); err != nil {
		t.Fatal(err)
	}
	if files, err := Files(&crd); err == nil {
		t.Errorf("got %v", files)
	}
}
