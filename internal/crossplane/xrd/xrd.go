// Package xrd builds a module's CompositeResourceDefinition, and judges it as Crossplane and
// the API server would.
package xrd

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Definition is an XRD, the CRD that Crossplane derives from it, and where its parts are
// declared. It is not changed once built.
type Definition struct {
	API contract.API
	// Spec and Status are the author's schemas. Status is nil where there is none.
	Spec, Status *extv1.JSONSchemaProps
	XRD          *xv2.CompositeResourceDefinition
	// CRD has Crossplane's own fields and the API server's defaults. It is valid only if
	// Validate finds no error.
	CRD *extv1.CustomResourceDefinition
	// Legacy is set for the scope LegacyCluster, which API.Scope gives as Cluster.
	Legacy bool
	// Claim is the CRD of the XRD's claim, or nil.
	Claim *extv1.CustomResourceDefinition

	places Places
	// written is nil where the XRD is generated.
	written *manifest
}

// Places finds declarations. Each function returns the nearest enclosing one, and may be nil.
type Places struct {
	// API takes paths like printerColumns[1].type.
	API func(fieldpath.Path) source.Place
	// Field takes paths like spec.ports[0].name, with any index and any map key.
	Field func(fieldpath.Path) source.Place
	// Rule takes the path of a field and the text of one of its CEL rules.
	Rule func(field fieldpath.Path, rule string) source.Place
}

// New builds the definition of an API. status may be nil.
func New(api contract.API, spec, status *extv1.JSONSchemaProps, places Places) *Definition {
	d := &Definition{API: api, Spec: spec, Status: status, places: places}
	root := extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{"spec": *spec}}
	if status != nil {
		root.Properties["status"] = *status
	}
	if api.MaxNameLength > 0 {
		root.Properties["metadata"] = extv1.JSONSchemaProps{Type: "object", Properties: map[string]extv1.JSONSchemaProps{
			"name": {Type: "string", MaxLength: new(api.MaxNameLength)},
		}}
	}
	version := xv2.CompositeResourceDefinitionVersion{
		Schema: &xv2.CompositeResourceValidation{OpenAPIV3Schema: runtime.RawExtension{Raw: must(json.Marshal(root))}},
	}
	for _, c := range api.PrinterColumns {
		version.AdditionalPrinterColumns = append(version.AdditionalPrinterColumns, extv1.CustomResourceColumnDefinition{
			Name: c.Name, Type: c.Type, JSONPath: c.JSONPath, Description: c.Description, Format: c.Format, Priority: c.Priority,
		})
	}
	d.XRD = &xv2.CompositeResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: xv2.SchemeGroupVersion.String(), Kind: xv2.CompositeResourceDefinitionKind},
		ObjectMeta: metav1.ObjectMeta{Name: api.Plural + "." + api.Group},
		Spec: xv2.CompositeResourceDefinitionSpec{
			Group: api.Group,
			Scope: xv2.CompositeResourceScope(api.Scope),
			Names: extv1.CustomResourceDefinitionNames{
				Kind: api.Kind, Plural: api.Plural, ShortNames: slices.Clone(api.ShortNames), Categories: slices.Clone(api.Categories),
			},
			Versions: versionsOf(api, version),
		},
	}
	d.setDefaults()

	// Crossplane reads every XRD as v1, to which the API server converts by renaming alone.
	stored := convert[xv1.CompositeResourceDefinition](d.XRD)
	d.CRD = must(xcrd.ForCompositeResource(&stored))
	d.CRD.TypeMeta = metav1.TypeMeta{APIVersion: extv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}
	d.CRD.OwnerReferences = nil // the XRD has no UID until it is stored
	extv1.SetObjectDefaults_CustomResourceDefinition(d.CRD)
	return d
}

// WithSpec returns the same API with another schema for its spec.
func (d *Definition) WithSpec(spec *extv1.JSONSchemaProps) *Definition {
	return New(d.API, spec, d.Status, d.places)
}

// YAML returns the XRD as a manifest.
func (d *Definition) YAML() ([]byte, error) {
	return yaml.Marshal(d.manifest())
}

func (d *Definition) manifest() renderer.Object {
	if d.written != nil {
		return d.written.doc.Map()
	}
	manifest := convert[renderer.Object](d.XRD)
	delete(manifest, "status")
	return manifest
}

// APIPlace returns where a key of #API, such as printerColumns[1].type, is set.
func (d *Definition) APIPlace(path fieldpath.Path) source.Place {
	if d.places.API == nil {
		return source.Place{}
	}
	return d.places.API(path)
}

// Place returns where a field of a composite, such as spec.ports[0].name, is declared, or else
// the nearest one around it.
func (d *Definition) Place(path fieldpath.Path) source.Place {
	if d.places.Field == nil {
		return d.APIPlace(nil)
	}
	return d.places.Field(path).Or(d.APIPlace(nil))
}

// RulePlace returns where a CEL rule on a field comes from, or else the field's own place.
func (d *Definition) RulePlace(path fieldpath.Path, rule string) source.Place {
	if d.places.Rule == nil {
		return d.Place(path)
	}
	return d.places.Rule(path, rule).Or(d.Place(path))
}

// convert copies between two of our own forms of the same JSON.
func convert[T any](from any) (to T) {
	if err := utiljson.Unmarshal(must(json.Marshal(from)), &to); err != nil {
		panic(fmt.Sprintf("xrd: %T does not fit %T: %v", from, to, err))
	}
	return to
}

// must is for steps that fail only on malformed JSON, where the JSON is our own.
func must[T any](value T, err error) T {
	if err != nil {
		panic("xrd: " + err.Error())
	}
	return value
}
