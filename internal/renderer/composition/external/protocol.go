package external

import (
	"cmp"
	"maps"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// capabilities leaves out required schemas, which only a cluster can answer.
var capabilities = []fnv1.Capability{
	fnv1.Capability_CAPABILITY_CAPABILITIES, fnv1.Capability_CAPABILITY_REQUIRED_RESOURCES,
	fnv1.Capability_CAPABILITY_CREDENTIALS, fnv1.Capability_CAPABILITY_CONDITIONS,
}

var (
	readyOnWire = map[renderer.Readiness]fnv1.Ready{renderer.Ready: fnv1.Ready_READY_TRUE, renderer.NotReady: fnv1.Ready_READY_FALSE}
	readiness   = map[fnv1.Ready]renderer.Readiness{fnv1.Ready_READY_TRUE: renderer.Ready, fnv1.Ready_READY_FALSE: renderer.NotReady}
	statuses    = map[fnv1.Status]string{fnv1.Status_STATUS_CONDITION_TRUE: "True", fnv1.Status_STATUS_CONDITION_FALSE: "False"}
)

// encoder keeps the first error of the objects that it converts.
type encoder struct{ err error }

func (e *encoder) object(object step.Object) *structpb.Struct {
	if object == nil {
		return nil
	}
	converted, err := structpb.NewStruct(object)
	e.err = cmp.Or(e.err, err)
	return converted
}

func (e *encoder) lists(lists map[string][]step.Object) map[string]*fnv1.Resources {
	converted := map[string]*fnv1.Resources{}
	for name, objects := range lists {
		converted[name] = &fnv1.Resources{}
		for _, object := range objects {
			converted[name].Items = append(converted[name].Items, &fnv1.Resource{Resource: e.object(object)})
		}
	}
	return converted
}

// encodeRequest returns a RunFunctionRequest. Equal requests give equal bytes.
func encodeRequest(request *step.Request, input step.Object) ([]byte, error) {
	var e encoder
	observed := &fnv1.State{Composite: &fnv1.Resource{Resource: e.object(request.Composite)}, Resources: map[string]*fnv1.Resource{}}
	for name, object := range request.Observed {
		observed.Resources[name] = &fnv1.Resource{Resource: e.object(object), ConnectionDetails: request.Connections[name]}
	}
	desired := &fnv1.State{Resources: map[string]*fnv1.Resource{}}
	if request.Desired.Object != nil {
		desired.Composite = &fnv1.Resource{
			Resource: e.object(request.Desired.Object), ConnectionDetails: request.Connection, Ready: readyOnWire[request.Desired.Ready],
		}
	}
	for name, resource := range request.Resources {
		desired.Resources[name] = &fnv1.Resource{Resource: e.object(resource.Object), Ready: readyOnWire[resource.Ready]}
	}
	message := &fnv1.RunFunctionRequest{
		Meta:     &fnv1.RequestMeta{Tag: "offline", Capabilities: capabilities},
		Observed: observed, Desired: desired, Input: e.object(input), Context: e.object(request.Context),
		RequiredResources: e.lists(request.Required),
		ExtraResources:    e.lists(request.Extra), //nolint:staticcheck // older functions read only this
		Credentials:       map[string]*fnv1.Credentials{},
	}
	for name, data := range request.Credentials {
		message.Credentials[name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	if e.err != nil {
		return nil, e.err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(message)
}

// decode returns the state after a response. As in Crossplane, what the function does not hand on is gone.
func (s *Step) decode(request *step.Request, answer *fnv1.RunFunctionResponse) *step.Response {
	response := &step.Response{State: request.Fork(), Requirements: s.requirements(answer.GetRequirements())}
	response.Calls++
	response.Volatile = true // only another call can tell
	response.Context = step.CarryObject(answer.GetContext().AsMap())
	// Nothing tells which values the function made from those that are not known offline.
	inDoubt := len(request.Unknown) > 0
	if inDoubt {
		response.Incomplete = true
		response.ReadinessUnknown = true
		response.OpenContext()
	}

	composite := answer.GetDesired().GetComposite()
	response.Connection = composite.GetConnectionDetails()
	response.Desired = s.traced("status", request.Desired, composite, inDoubt)
	response.Desired.Ready = readiness[composite.GetReady()]
	clear(response.Resources)
	for name, resource := range answer.GetDesired().GetResources() {
		response.Resources[name] = s.traced(name, request.Resources[name], resource, inDoubt)
	}
	for _, condition := range answer.GetConditions() {
		response.Conditions = append(response.Conditions, renderer.Condition{
			Type: condition.GetType(), Status: cmp.Or(statuses[condition.GetStatus()], "Unknown"), Reason: condition.GetReason(), Message: condition.GetMessage(),
		})
	}
	return response
}

func (s *Step) requirements(asked *fnv1.Requirements) map[string]step.Requirement {
	extra := asked.GetExtraResources() //nolint:staticcheck // older functions write only this
	selectors := map[string]*fnv1.ResourceSelector{}
	maps.Copy(selectors, extra)
	maps.Copy(selectors, asked.GetResources())
	requirements := map[string]step.Requirement{}
	for name, selector := range selectors {
		requirements[name] = step.Requirement{
			Requirement: renderer.Requirement{
				APIVersion: selector.GetApiVersion(), Kind: selector.GetKind(), Namespace: selector.GetNamespace(),
				MatchName: selector.GetMatchName(), MatchLabels: selector.GetMatchLabels().GetLabels(),
			},
			Extra: extra[name] != nil,
			Place: func() source.Place { return s.source().placeOfName(name).Or(s.place) },
		}
	}
	return requirements
}
