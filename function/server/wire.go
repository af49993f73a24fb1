package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Requests and responses pass through the server as bytes, and only a worker decodes them.
// So each is decoded once, and a request that waits for a worker holds no more memory than its size.

// register serves both versions of the protocol, which are the same on the wire.
func register(server *grpc.Server, run func(ctx context.Context, request []byte) ([]byte, error)) {
	// A message with no fields keeps all that it is given as unknown ones.
	handle := func(ctx context.Context, request any) (any, error) {
		data, err := run(ctx, request.(*emptypb.Empty).ProtoReflect().GetUnknown())
		response := &emptypb.Empty{}
		response.ProtoReflect().SetUnknown(data)
		return response, err
	}
	for _, service := range []grpc.ServiceDesc{fnv1.FunctionRunnerService_ServiceDesc, v1beta1.FunctionRunnerService_ServiceDesc} {
		info := &grpc.UnaryServerInfo{FullMethod: "/" + service.ServiceName + "/RunFunction"}
		service.Methods = []grpc.MethodDesc{{
			MethodName: "RunFunction",
			Handler: func(_ any, ctx context.Context, decode func(any) error, intercept grpc.UnaryServerInterceptor) (any, error) {
				request := &emptypb.Empty{}
				if err := decode(request); err != nil {
					return nil, err
				}
				return intercept(ctx, request, info, handle)
			},
		}}
		server.RegisterService(&service, nil)
	}
}

var inputNumber = (&fnv1.RunFunctionRequest{}).ProtoReflect().Descriptor().Fields().ByName("input").Number()

var inputFields = []string{"apiVersion", "kind", "metadata", "module", "expectedDigest", "dependencyDigests"}

// readInput decodes the one part of a request that the server needs.
func readInput(request []byte) (function.Input, error) {
	var encoded []byte
	for len(request) > 0 {
		number, kind, length := protowire.ConsumeField(request)
		if length < 0 {
			return function.Input{}, protowire.ParseError(length)
		}
		if number == inputNumber && kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(request)
			part, _ := protowire.ConsumeBytes(request[tagLength:])
			encoded = append(encoded, part...)
		}
		request = request[length:]
	}
	var body structpb.Struct
	if err := proto.Unmarshal(encoded, &body); err != nil {
		return function.Input{}, err
	}
	// A misspelt expectedDigest must not mean "unpinned".
	for _, field := range slices.Sorted(maps.Keys(body.Fields)) {
		if !slices.Contains(inputFields, field) {
			return function.Input{}, fmt.Errorf("unknown field %q%s", field, suggest.DidYouMean(field, inputFields))
		}
	}
	data, err := json.Marshal(body.AsMap())
	if err != nil {
		return function.Input{}, err
	}
	var input function.Input
	if err := json.Unmarshal(data, &input); err != nil {
		return input, err
	}
	if input.Module == "" {
		return input, errors.New(`input field "module" is required`)
	}
	return input, nil
}

func result(severity fnv1.Severity, message string) *fnv1.Result {
	return &fnv1.Result{Severity: severity, Message: strings.ToValidUTF8(message, "\uFFFD"), Target: fnv1.Target_TARGET_COMPOSITE.Enum()}
}

// withWarnings relies on protobuf's rule that messages are merged by concatenating them.
func withWarnings(response []byte, warnings []string) ([]byte, error) {
	extra := &fnv1.RunFunctionResponse{}
	for _, warning := range warnings {
		extra.Results = append(extra.Results, result(fnv1.Severity_SEVERITY_WARNING, warning))
	}
	return proto.MarshalOptions{}.MarshalAppend(response, extra)
}

// fatal is the response that changes nothing and says why.
func fatal(request []byte, cause error) ([]byte, error) {
	req := &fnv1.RunFunctionRequest{}
	if err := proto.Unmarshal(request, req); err != nil {
		return nil, fmt.Errorf("cannot read the request: %w", err)
	}
	return proto.Marshal(&fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Tag: req.GetMeta().GetTag(), Ttl: durationpb.New(time.Minute)},
		Desired: req.GetDesired(),
		Context: req.GetContext(),
		Results: []*fnv1.Result{result(fnv1.Severity_SEVERITY_FATAL, cause.Error())},
	})
}
