package crds

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// annotations are keywords of other dialects that constrain nothing, so that no check is lost
// where Kubernetes drops them. Vendors' CRDs have them.
var annotations = []string{"$comment", "contentEncoding", "contentMediaType", "deprecated", "discriminator", "examples", "readOnly", "writeOnly", "xml"}

var (
	schemaType = reflect.TypeFor[extv1.JSONSchemaProps]()
	// schemaOrElse holds the types that decode an object as a schema.
	schemaOrElse = []reflect.Type{reflect.TypeFor[extv1.JSONSchemaPropsOrArray](), reflect.TypeFor[extv1.JSONSchemaPropsOrBool]()}
)

// checkKeywords reports the first key of the CRD's spec that Kubernetes does not know. Decoding
// drops such a key, and with it the constraint that its author meant.
func (d *Definition) checkKeywords() error {
	var written struct {
		Spec any `json:"spec"`
	}
	if d.written == nil || json.Unmarshal(d.written, &written) != nil {
		return nil
	}
	var problems []conform.Fault
	conform.Walk(written.Spec, reflect.TypeOf(d.CRD.Spec), func(at fieldpath.Path, value any, t reflect.Type) reflect.Type {
		if t == reflect.TypeFor[extv1.JSON]() {
			return nil
		}
		if slices.Contains(schemaOrElse, t) {
			t = schemaType
		}
		for _, key := range conform.UnknownKeys(value, t) {
			if isAnnotation(key) {
				continue
			}
			message := fmt.Sprintf("Kubernetes has no keyword %q here%s", key, suggest.DidYouMean(key, conform.FieldNames(t)))
			problems = append(problems, conform.Fault{Path: fieldpath.New("spec").Join(at).Key(key), Message: message})
		}
		return t
	})
	if len(problems) == 0 {
		return nil
	}
	message := problems[0].Message
	if len(problems) > 1 {
		message += fmt.Sprintf(" (one of %d unknown keywords)", len(problems))
	}
	return &source.Error{Place: d.PlaceOf(problems[0].Path), Message: message}
}

func isAnnotation(key string) bool {
	if strings.HasPrefix(key, "x-") {
		return suggest.Closest(key, conform.FieldNames(schemaType)) == ""
	}
	return slices.Contains(annotations, key)
}
