// Package function is the composition function: it turns Crossplane's request into a render,
// and the render into a response.
package function

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	sdkcontext "github.com/crossplane/function-sdk-go/context"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// ttl is the SDK's default. Required objects are not watched, so it is how soon a change to one shows.
const ttl = time.Minute

// Respond renders a module for a request. The response takes over the request's desired state and context.
// An error is to be reported as a fatal result; it holds no secret value and nothing of an observed body.
func Respond(module *engine.Module, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	in, err := renderInput(module, req)
	if err != nil {
		return nil, err
	}
	in, result, err := renderCurrent(module, in)
	if err != nil {
		return nil, err
	}
	rsp := &fnv1.RunFunctionResponse{
		Meta:         &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(ttl)},
		Requirements: requirements(result),
		Conditions: []*fnv1.Condition{{
			Type: "FunctionSuccess", Status: fnv1.Status_STATUS_CONDITION_TRUE, Reason: "Success",
			Target: fnv1.Target_TARGET_COMPOSITE.Enum(),
		}},
	}
	if rsp.Desired, err = desired(req, result, func(key string) string { return module.Printable(in, key) }); err != nil {
		return nil, err
	}
	if rsp.Context, err = mergedContext(req.GetContext(), result.Context); err != nil {
		return nil, err
	}
	rsp.Conditions = append(rsp.Conditions, conditions(result)...)

	report := func(severity fnv1.Severity, format string, args ...any) {
		rsp.Results = append(rsp.Results, &fnv1.Result{
			Severity: severity, Message: fmt.Sprintf(format, args...), Target: fnv1.Target_TARGET_COMPOSITE.Enum(),
		})
	}
	ref := req.GetInput().GetFields()["module"].GetStringValue()
	report(fnv1.Severity_SEVERITY_NORMAL, "rendered %d resource(s) from module %q", len(result.Resources), ref)
	if len(result.Held) > 0 {
		held := strings.Join(slices.Sorted(maps.Keys(result.Held)), ", ")
		report(fnv1.Severity_SEVERITY_NORMAL, "holding back until their kinds are installed: %s", module.Printable(in, held))
	}
	// Crossplane 2.0 and 2.1 list no capabilities at all, yet deliver requirements.
	capabilities := req.GetMeta().GetCapabilities()
	if rsp.Requirements != nil && slices.Contains(capabilities, fnv1.Capability_CAPABILITY_CAPABILITIES) &&
		!slices.Contains(capabilities, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES) {
		report(fnv1.Severity_SEVERITY_WARNING, "the module has requirements, but this Crossplane does not deliver required resources")
	}
	rsp.Results = append(rsp.Results, events(result)...)
	return rsp, nil
}

func renderInput(module *engine.Module, req *fnv1.RunFunctionRequest) (engine.Input, error) {
	composite := req.GetObserved().GetComposite().GetResource().GetFields()
	metadata := composite["metadata"].GetStructValue().GetFields()
	in := engine.Input{
		Name:        metadata["name"].GetStringValue(),
		Namespace:   metadata["namespace"].GetStringValue(),
		Spec:        composite["spec"].GetStructValue().AsMap(),
		Environment: req.GetContext().GetFields()[sdkcontext.KeyEnvironment].GetStructValue().AsMap(),
		Observed:    map[string]engine.Object{},
		Required:    map[string][]engine.Object{},
	}
	if module.Takes(engine.InputComposite) {
		in.Metadata = composite["metadata"].GetStructValue().AsMap()
	}
	if module.Takes(engine.InputContext) {
		in.Context = req.GetContext().AsMap()
		delete(in.Context, sdkcontext.KeyEnvironment)
	}
	if module.Takes(engine.InputConnectionDetails) {
		in.Connections = connectionDetails(req)
	}
	if module.Observes() || len(module.Declarations().Kinds) > 0 {
		for key, observed := range req.GetObserved().GetResources() {
			if observed.GetResource() == nil {
				return in, fmt.Errorf("observed resource %q has no body", key)
			}
			in.Observed[key] = observed.GetResource().AsMap()
		}
	}
	for name, delivered := range req.GetRequiredResources() {
		if kind, isAnswer := askedKind(name); isAnswer {
			if !serves(delivered, kind) {
				in.Unserved = append(in.Unserved, kind)
			}
			continue
		}
		in.Required[name] = []engine.Object{}
		for _, item := range delivered.GetItems() {
			in.Required[name] = append(in.Required[name], item.GetResource().AsMap())
		}
	}
	return in, nil
}

func connectionDetails(req *fnv1.RunFunctionRequest) map[string]map[string][]byte {
	all := map[string]map[string][]byte{}
	for key, observed := range req.GetObserved().GetResources() {
		if details := observed.GetConnectionDetails(); len(details) > 0 {
			all[key] = details
		}
	}
	return all
}

// mergedContext adds what the module writes to the context of earlier steps.
func mergedContext(context *structpb.Struct, written engine.Object) (*structpb.Struct, error) {
	if len(written) == 0 {
		return context, nil
	}
	merged, err := toStruct(fieldpath.Merge(context.AsMap(), written))
	if err != nil {
		return nil, fmt.Errorf("the context %w", err)
	}
	return merged, nil
}

var readiness = map[engine.Readiness]fnv1.Ready{engine.Ready: fnv1.Ready_READY_TRUE, engine.NotReady: fnv1.Ready_READY_FALSE}

// desired adds the render to what earlier steps desired.
func desired(req *fnv1.RunFunctionRequest, result *engine.Result, printable func(key string) string) (*fnv1.State, error) {
	state := &fnv1.State{Composite: req.GetDesired().GetComposite(), Resources: req.GetDesired().GetResources()}
	if state.Resources == nil {
		state.Resources = make(map[string]*fnv1.Resource, len(result.Resources))
	}
	for key, resource := range result.Resources {
		body, err := toStruct(resource.Object)
		if err != nil {
			return nil, fmt.Errorf("resource %q %w", printable(key), err)
		}
		state.Resources[key] = &fnv1.Resource{Resource: body, Ready: readiness[resource.Ready]}
	}
	if result.Status == nil && len(result.Held) == 0 {
		return state, nil
	}

	if state.Composite == nil {
		state.Composite = &fnv1.Resource{}
	}
	if state.Composite.GetResource().GetFields() == nil {
		state.Composite.Resource = &structpb.Struct{Fields: map[string]*structpb.Value{}}
	}
	fields := state.Composite.Resource.Fields
	for _, key := range []string{"apiVersion", "kind"} {
		if value := req.GetObserved().GetComposite().GetResource().GetFields()[key]; value != nil {
			fields[key] = value
		}
	}
	if len(result.Held) > 0 {
		state.Composite.Ready = fnv1.Ready_READY_FALSE
	}
	if result.Status != nil {
		merged := fields["status"].GetStructValue().AsMap()
		maps.Copy(merged, result.Status)
		status, err := toStruct(merged)
		if err != nil {
			return nil, fmt.Errorf("the status %w", err)
		}
		fields["status"] = structpb.NewStructValue(status)
	}
	return state, nil
}

// toStruct drops protobuf's own error, which quotes the value.
func toStruct(object engine.Object) (*structpb.Struct, error) {
	body, err := structpb.NewStruct(object)
	if err != nil {
		return nil, errors.New("holds a string that is not valid UTF-8")
	}
	return body, nil
}

// requirements is nil where there are none, since an empty message costs Crossplane a second call.
func requirements(result *engine.Result) *fnv1.Requirements {
	if len(result.Requirements)+len(result.Awaited) == 0 {
		return nil
	}
	selectors := make(map[string]*fnv1.ResourceSelector, len(result.Requirements))
	for name, requirement := range result.Requirements {
		selector := &fnv1.ResourceSelector{ApiVersion: requirement.APIVersion, Kind: requirement.Kind}
		if requirement.Namespace != "" {
			selector.Namespace = &requirement.Namespace
		}
		if requirement.MatchName != "" {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: requirement.MatchName}
		} else {
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: requirement.MatchLabels}}
		}
		selectors[name] = selector
	}
	for kind, crd := range result.Awaited {
		selectors[kind.RequirementName()] = crdSelector(crd)
	}
	return &fnv1.Requirements{Resources: selectors}
}
