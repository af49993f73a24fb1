package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	xpv2 "github.com/crossplane/crossplane/apis/v2/apiextensions/v2"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/source"
)

// A published bundle is known only by its package. That is enough to review a change against.

// SaveXRD puts the XRD of a published package into a package's folder.
func SaveXRD(stream xpkg.Stream, dir string) error {
	var definition json.RawMessage
	if err := stream.Decode(xpv2.CompositeResourceDefinitionKind, &definition); err != nil {
		return err
	}
	return source.WriteFile(filepath.Join(dir, xrdFile), definition)
}

// SavedXRD reads the XRD in a package's folder. It has no places.
func SavedXRD(dir string) (*xrd.Definition, error) {
	text, err := source.ReadText(filepath.Join(dir, xrdFile))
	if err != nil {
		return nil, err
	}
	var saved xpv2.CompositeResourceDefinition
	if err := xpkg.Stream(text).Decode(xpv2.CompositeResourceDefinitionKind, &saved); err != nil {
		return nil, err
	}
	if len(saved.Spec.Versions) != 1 || saved.Spec.Versions[0].Schema == nil {
		return nil, errors.New("its XRD does not have one version with a schema, as a bundle's does")
	}
	var root extv1.JSONSchemaProps
	if err := json.Unmarshal(saved.Spec.Versions[0].Schema.OpenAPIV3Schema.Raw, &root); err != nil {
		return nil, fmt.Errorf("its XRD has a malformed schema: %w", err)
	}
	names := saved.Spec.Names
	return xrd.New(contract.API{
		Group: saved.Spec.Group, Version: saved.Spec.Versions[0].Name, Scope: string(saved.Spec.Scope),
		Kind: names.Kind, Plural: names.Plural, ShortNames: names.ShortNames, Categories: names.Categories,
	}, new(root.Properties["spec"]), new(root.Properties["status"]), xrd.Places{}), nil
}
