package function

import (
	"path"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/cuegate/cuegate/engine"
)

// askWhetherServed requires the schema of each kind, under the name GROUP/VERSION/KIND. Crossplane answers
// with an empty schema for a kind that is not served, whereas a required resource of it fails the reconcile.
func askWhetherServed(rsp *fnv1.RunFunctionResponse, kinds []engine.VersionKind) {
	if len(kinds) == 0 {
		return
	}
	if rsp.Requirements == nil {
		rsp.Requirements = &fnv1.Requirements{}
	}
	rsp.Requirements.Schemas = map[string]*fnv1.SchemaSelector{}
	for _, kind := range kinds {
		rsp.Requirements.Schemas[kind.String()] = &fnv1.SchemaSelector{ApiVersion: kind.APIVersion, Kind: kind.Kind}
	}
}

// unserved reads Crossplane's answers. With no answer yet nothing is held back, since Crossplane
// discards that response and calls again.
func unserved(req *fnv1.RunFunctionRequest) []engine.VersionKind {
	var kinds []engine.VersionKind
	for name, schema := range req.GetRequiredSchemas() {
		if schema.GetOpenapiV3() == nil {
			apiVersion, kind := path.Split(name)
			kinds = append(kinds, engine.VersionKind{APIVersion: strings.TrimSuffix(apiVersion, "/"), Kind: kind})
		}
	}
	return kinds
}
