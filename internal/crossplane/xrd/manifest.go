package xrd

import (
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	xv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	xv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// Read builds the definition of an XRD that is written in YAML, of v1 or v2. Its API is the
// referenceable version. The result is nil where no CRD can be derived, and the problems say why.
func Read(doc *yamlfile.Document) (*Definition, []Problem) {
	m := &manifest{doc: doc}
	unknown, err := doc.Decode(&m.stored)
	if err != nil {
		placed := source.AsError(err, doc.Place(nil))
		return nil, []Problem{{Kind: Refused, Place: placed.Place, Message: placed.Message + ", so the API server would reject the XRD"}}
	}
	for _, field := range unknown {
		m.problems = append(m.problems, Problem{
			Kind: Ignored, Place: field.Place, Message: field.Message,
			Remedy: "rename it, or indent it under its parent: kubectl rejects the XRD, and a package drops the field",
		})
	}
	if !m.checkOutline() || !m.checkSchemas() {
		return nil, m.problems
	}
	d, err := m.definition()
	if err != nil {
		m.refuse(fieldpath.New("spec"), "Crossplane cannot derive a CRD: "+err.Error(), "")
		return nil, m.problems
	}
	return d, m.problems
}

// manifest is an XRD in its YAML.
type manifest struct {
	doc *yamlfile.Document
	// stored is the XRD as Crossplane reads it: as v1, to which the API server converts by renaming alone.
	stored xv1.CompositeResourceDefinition
	// version is the index of the referenceable version.
	version  int
	problems []Problem
}

func (m *manifest) refuse(at fieldpath.Path, message, remedy string) {
	m.problems = append(m.problems, Problem{Kind: Refused, Place: m.doc.Place(at), Path: at.String(), Message: message, Remedy: remedy})
}

func versionPath(i int) fieldpath.Path { return fieldpath.New("spec", "versions").Index(i) }

func schemaPath(i int) fieldpath.Path { return versionPath(i).Key("schema", "openAPIV3Schema") }

// checkOutline applies the defaults and rules of the XRD's own CRD. It reports whether a CRD can be derived.
func (m *manifest) checkOutline() bool {
	spec := &m.stored.Spec
	scopes := []string{contract.ScopeNamespaced, contract.ScopeCluster}
	switch m.stored.APIVersion {
	case xv1.SchemeGroupVersion.String():
		scopes = slices.Insert(scopes, 0, string(xv1.CompositeResourceScopeLegacyCluster))
	case xv2.SchemeGroupVersion.String():
	default:
		m.refuse(fieldpath.New("apiVersion"), fmt.Sprintf("Crossplane does not serve XRDs of %s", m.stored.APIVersion), "write "+xv1.SchemeGroupVersion.String()+", or v2")
		return false
	}
	if spec.Scope == nil {
		spec.Scope = new(xv1.CompositeResourceScope(scopes[0]))
	}
	if !slices.Contains(scopes, string(*spec.Scope)) {
		m.refuse(fieldpath.New("spec", "scope"), fmt.Sprintf("spec.scope is %q, which an XRD of %s cannot have", *spec.Scope, m.stored.APIVersion), "write one of "+Quoted(scopes))
		return false
	}
	if *spec.Scope != xv1.CompositeResourceScopeLegacyCluster {
		for _, key := range []string{"claimNames", "connectionSecretKeys"} {
			if at := fieldpath.New("spec", key); fieldpath.Root(m.doc.Value).Get("spec", key).Value != nil {
				m.refuse(at, fmt.Sprintf("%s needs the scope LegacyCluster, so the API server would reject the XRD", at), "remove it, or write an XRD of v1 with no scope")
			}
		}
	}
	m.version = slices.IndexFunc(spec.Versions, func(v xv1.CompositeResourceDefinitionVersion) bool { return v.Referenceable })
	if m.version < 0 {
		m.refuse(fieldpath.New("spec", "versions"), "no version is referenceable, "+refusal, "set `referenceable: true` on the version that Compositions use")
		return false
	}
	for i, version := range spec.Versions {
		if version.Referenceable && i != m.version {
			m.refuse(versionPath(i).Key("referenceable"), fmt.Sprintf("both %s and %s are referenceable, %s", spec.Versions[m.version].Name, version.Name, refusal), "leave one version referenceable")
			return false
		}
	}
	if !spec.Versions[m.version].Served {
		m.refuse(versionPath(m.version).Key("served"), "the referenceable version is not served, so Crossplane cannot read any XR", "set `served: true`")
		return false
	}
	return true
}

// checkSchemas reports whether every version has a schema that Crossplane can parse.
func (m *manifest) checkSchemas() bool {
	sound := true
	for i, version := range m.stored.Spec.Versions {
		written, _ := schemaPath(i).Get(m.doc.Value)
		if written == nil {
			m.refuse(versionPath(i), fmt.Sprintf("version %s has no schema, so Crossplane cannot derive a CRD", version.Name), "add schema.openAPIV3Schema")
			sound = false
			continue
		}
		sound = m.checkKeywords(schemaPath(i), written) && sound
	}
	return sound
}

func (m *manifest) definition() (*Definition, error) {
	crd, err := xcrd.ForCompositeResource(m.stored.DeepCopy())
	if err != nil {
		return nil, err
	}
	spec := m.stored.Spec
	version := spec.Versions[m.version]
	d := &Definition{
		API: contract.API{
			Group: spec.Group, Version: version.Name, Kind: spec.Names.Kind, Plural: spec.Names.Plural, Scope: contract.ScopeCluster,
			ShortNames: spec.Names.ShortNames, Categories: spec.Names.Categories,
		},
		XRD: new(convert[xv2.CompositeResourceDefinition](m.stored)), CRD: asStored(crd),
		Legacy:  *spec.Scope == xv1.CompositeResourceScopeLegacyCluster,
		places:  Places{API: m.apiPlace, Field: m.fieldPlace, Rule: m.rulePlace},
		written: m,
	}
	if *spec.Scope == xv1.CompositeResourceScopeNamespaced {
		d.API.Scope = contract.ScopeNamespaced
	}
	for _, c := range version.AdditionalPrinterColumns {
		d.API.PrinterColumns = append(d.API.PrinterColumns, contract.PrinterColumn{
			Name: c.Name, Type: c.Type, JSONPath: c.JSONPath, Description: c.Description, Format: c.Format, Priority: c.Priority,
		})
	}
	root := d.Schema()
	if most := *root.Properties["metadata"].Properties["name"].MaxLength; int(most) < validation.DNS1123LabelMaxLength {
		d.API.MaxNameLength = most
	}
	d.Spec = without(root.Properties["spec"], xcrd.CompositeResourceSpecProps(*spec.Scope, nil))
	if status := without(root.Properties["status"], xcrd.CompositeResourceStatusProps(*spec.Scope)); len(status.Properties) > 0 {
		d.Status = status
	}
	if d.Legacy && spec.ClaimNames != nil {
		claim, err := xcrd.ForCompositeResourceClaim(m.stored.DeepCopy())
		if err != nil {
			m.refuse(fieldpath.New("spec", "claimNames"), "Crossplane cannot offer the claim: "+err.Error(), "give the claim other names than the XR")
		} else {
			d.Claim = asStored(claim)
			admitCrossplaneV1(d.Claim, "publishConnectionDetailsTo")
		}
	}
	if d.Legacy {
		admitCrossplaneV1(d.CRD, "publishConnectionDetailsTo", "environmentConfigRefs")
	}
	return d, nil
}

// removedInV2 are fields that Crossplane 1 gives an XR's spec, and Crossplane 2 does not.
var removedInV2 = map[string]extv1.JSONSchemaProps{
	"publishConnectionDetailsTo": {Type: "object", XPreserveUnknownFields: new(true)},
	"environmentConfigRefs": {Type: "array", Items: &extv1.JSONSchemaPropsOrArray{
		Schema: &extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)},
	}},
}

// admitCrossplaneV1 adds fields of removedInV2 to a CRD, since a legacy XRD may well run on Crossplane 1.
func admitCrossplaneV1(crd *extv1.CustomResourceDefinition, fields ...string) {
	for _, version := range crd.Spec.Versions {
		spec := version.Schema.OpenAPIV3Schema.Properties["spec"].Properties
		for _, field := range fields {
			if _, declared := spec[field]; !declared {
				spec[field] = removedInV2[field]
			}
		}
	}
}

// asStored returns a derived CRD with the API server's defaults.
func asStored(crd *extv1.CustomResourceDefinition) *extv1.CustomResourceDefinition {
	crd.TypeMeta = metav1.TypeMeta{APIVersion: extv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"}
	crd.OwnerReferences = nil // the XRD has no UID until it is stored
	extv1.SetObjectDefaults_CustomResourceDefinition(crd)
	return crd
}

// without returns the author's part of a schema that Crossplane has added its own fields to.
func without(s extv1.JSONSchemaProps, crossplanes map[string]extv1.JSONSchemaProps) *extv1.JSONSchemaProps {
	own := s.DeepCopy()
	for name := range crossplanes {
		// The author may require one of Crossplane's fields, and every XR then has it.
		if !slices.Contains(own.Required, name) {
			delete(own.Properties, name)
		}
	}
	return own
}

// OfVersion returns a written XRD with the API of another of its versions, or nil.
func (d *Definition) OfVersion(name string) *Definition {
	if d.written == nil {
		return nil
	}
	other := manifest{doc: d.written.doc, stored: d.written.stored}
	other.version = slices.IndexFunc(other.stored.Spec.Versions, func(v xv1.CompositeResourceDefinitionVersion) bool { return v.Name == name })
	if other.version < 0 {
		return nil
	}
	definition, _ := other.definition() // the same CRD has been derived for d
	return definition
}

// IsWritten reports whether the XRD was read from YAML, and not generated.
func (d *Definition) IsWritten() bool { return d.written != nil }

// ManifestPlace returns the line of a path in the XRD's YAML, such as spec.versions[0].name.
func (d *Definition) ManifestPlace(path fieldpath.Path) source.Place {
	if d.written == nil {
		return d.APIPlace(nil)
	}
	return d.written.doc.Place(path)
}

// ClaimKind returns the kind of the XRD's claim, or "".
func (d *Definition) ClaimKind() string {
	if d.Claim == nil {
		return ""
	}
	return d.Claim.Spec.Names.Kind
}

// Schema returns the whole schema of an XR of the API's version.
func (d *Definition) Schema() *extv1.JSONSchemaProps {
	version := 0
	if d.written != nil {
		version = d.written.version
	}
	return d.CRD.Spec.Versions[version].Schema.OpenAPIV3Schema
}
