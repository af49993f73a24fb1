// Package functiontest is Crossplane's side of the function protocol, for tests and benchmarks.
package functiontest

import (
	"encoding/json"
	"strings"

	sdkcontext "github.com/crossplane/function-sdk-go/context"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Struct converts anything that is an object in JSON, and panics on all else.
func Struct(object any) *structpb.Struct {
	data, err := json.Marshal(object)
	if err != nil {
		panic(err)
	}
	converted := &structpb.Struct{}
	if err := protojson.Unmarshal(data, converted); err != nil {
		panic(err)
	}
	return converted
}

// Request is the request in which Crossplane would deliver a render's input.
func Request(step function.Input, in engine.Input) *fnv1.RunFunctionRequest {
	step.APIVersion, step.Kind = function.InputAPIVersion, function.InputKind
	metadata := fieldpath.Merge(in.Metadata, engine.Object{"name": in.Name})
	delete(metadata, "namespace")
	if in.Namespace != "" {
		metadata["namespace"] = in.Namespace
	}
	composite := engine.Object{"apiVersion": "example.com/v1", "kind": "XExample", "metadata": metadata, "spec": in.Spec}
	req := &fnv1.RunFunctionRequest{
		Meta: &fnv1.RequestMeta{Tag: in.Name, Capabilities: []fnv1.Capability{
			fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
		}},
		Input:             Struct(step),
		Observed:          &fnv1.State{Composite: &fnv1.Resource{Resource: Struct(composite)}, Resources: map[string]*fnv1.Resource{}},
		RequiredResources: map[string]*fnv1.Resources{},
	}
	for _, kind := range in.Unserved {
		req.RequiredResources[kind.RequirementName()] = &fnv1.Resources{}
	}
	context := fieldpath.Merge(in.Context, nil)
	if in.Environment != nil {
		context[sdkcontext.KeyEnvironment] = in.Environment
	}
	if len(context) > 0 {
		req.Context = Struct(context)
	}
	for key, object := range in.Observed {
		req.Observed.Resources[key] = &fnv1.Resource{Resource: Struct(object), ConnectionDetails: in.Connections[key]}
	}
	for name, objects := range in.Required {
		req.RequiredResources[name] = &fnv1.Resources{}
		for _, object := range objects {
			req.RequiredResources[name].Items = append(req.RequiredResources[name].Items, &fnv1.Resource{Resource: Struct(object)})
		}
	}
	return req
}

// Messages returns the response's results of one severity, a line each.
func Messages(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity) string {
	var messages []string
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == severity {
			messages = append(messages, result.GetMessage())
		}
	}
	return strings.Join(messages, "\n")
}
