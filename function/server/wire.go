package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/data/suggest"
)

// Requests and responses pass through the server as bytes, and only a worker decodes them.
// So each is decoded once, and a request that waits for a worker holds no more memory than its size.

// message is a request or a response as it is on the wire.
type message struct{ data []byte }

// codec passes a message through, and leaves those of the other services to protobuf.
type codec struct{ encoding.CodecV2 }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if m, ok := v.(*message); ok {
		return mem.BufferSlice{mem.SliceBuffer(m.data)}, nil
	}
	return c.CodecV2.Marshal(v)
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	if m, ok := v.(*message); ok {
		m.data = data.Materialize()
		return nil
	}
	return c.CodecV2.Unmarshal(data, v)
}

const (
	// maxReaders is how many requests are received at once, each from another connection. Their size shows only once they are in memory.
	maxReaders = 2
	// readPatience is how long a connection that has stalled may keep others from being received.
	readPatience = time.Second
	// streamWindow is how much of a request a client may send before it is received. Setting it turns off its growth.
	streamWindow     = 64 << 10
	connectionWindow = 4 << 20
)

// wireOptions are the server's options that register relies on.
func wireOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		grpc.StatsHandler(turns{}),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
	}
}

// register serves both versions of the protocol, which are the same on the wire.
// The method is registered as a stream, since gRPC receives all of a unary request before it asks anyone.
func register(server *grpc.Server, intercept grpc.UnaryServerInterceptor, run func(ctx context.Context, request []byte) ([]byte, error)) {
	readers := make(chan struct{}, maxReaders)
	handle := func(ctx context.Context, request any) (any, error) {
		data, err := run(ctx, request.(*message).data)
		return &message{data}, err
	}
	for _, service := range []grpc.ServiceDesc{fnv1.FunctionRunnerService_ServiceDesc, v1beta1.FunctionRunnerService_ServiceDesc} {
		info := &grpc.UnaryServerInfo{FullMethod: "/" + service.ServiceName + "/RunFunction"}
		service.Methods = nil
		service.Streams = []grpc.StreamDesc{{
			StreamName: "RunFunction",
			Handler: func(_ any, stream grpc.ServerStream) error {
				request, err := receive(stream, readers)
				if err != nil {
					return err
				}
				response, err := intercept(stream.Context(), request, info, handle)
				if err != nil {
					return err
				}
				return stream.SendMsg(response)
			},
		}}
		server.RegisterService(&service, nil)
	}
}

func receive(stream grpc.ServerStream, readers chan struct{}) (*message, error) {
	ctx := stream.Context()
	turn := ctx.Value(turns{}).(chan struct{})
	if err := take(ctx, turn); err != nil {
		return nil, err
	}
	defer func() { <-turn }()
	if err := take(ctx, readers); err != nil {
		return nil, err
	}
	release := sync.OnceFunc(func() { <-readers })
	defer release()
	defer time.AfterFunc(readPatience, release).Stop()
	request := &message{}
	return request, stream.RecvMsg(request)
}

func take(ctx context.Context, slots chan struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return status.FromContextError(ctx.Err()).Err()
	}
}

// turns gives each connection's context one slot for receiving. Only a stats handler may add to that context.
type turns struct{}

func (turns) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, turns{}, make(chan struct{}, 1))
}

func (turns) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (turns) HandleRPC(context.Context, stats.RPCStats)                       {}
func (turns) HandleConn(context.Context, stats.ConnStats)                     {}

// numberOf returns the number of a message's field.
func numberOf(m proto.Message, field protoreflect.Name) protowire.Number {
	return m.ProtoReflect().Descriptor().Fields().ByName(field).Number()
}

// partOf returns a field of a request that is itself a message, without decoding anything.
func partOf(request []byte, field protoreflect.Name) ([]byte, error) {
	wanted := numberOf(&fnv1.RunFunctionRequest{}, field)
	var encoded []byte
	for len(request) > 0 {
		number, kind, length := protowire.ConsumeField(request)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		if number == wanted && kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(request)
			part, _ := protowire.ConsumeBytes(request[tagLength:])
			encoded = append(encoded, part...)
		}
		request = request[length:]
	}
	return encoded, nil
}

var inputFields = []string{"apiVersion", "kind", "metadata", "module", "expectedDigest", "dependencyDigests"}

// readInput decodes the one part of a request that the server needs.
func readInput(request []byte) (function.Input, error) {
	encoded, err := partOf(request, "input")
	if err != nil {
		return function.Input{}, err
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
	var meta fnv1.RequestMeta
	encoded, err := partOf(request, "meta")
	if err == nil {
		err = proto.Unmarshal(encoded, &meta)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the request: %w", err)
	}
	rsp := &fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Tag: meta.GetTag(), Ttl: durationpb.New(time.Minute)},
		Results: []*fnv1.Result{result(fnv1.Severity_SEVERITY_FATAL, cause.Error())},
	}
	response, err := proto.Marshal(rsp)
	for _, field := range []protoreflect.Name{"desired", "context"} {
		kept, _ := partOf(request, field) // the request has been walked once
		if len(kept) > 0 {
			response = protowire.AppendTag(response, numberOf(rsp, field), protowire.BytesType)
			response = protowire.AppendBytes(response, kept)
		}
	}
	return response, err
}
