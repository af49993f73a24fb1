// Package fnclient calls a composition function over gRPC, as Crossplane does.
package fnclient

import (
	"context"
	"net"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Call is one request to a function. Like Answer, it is plain data that can cross to another process.
type Call struct {
	// Image is REPOSITORY@DIGEST. Where it is empty, the function runs already at the loopback Address.
	Image, Address string
	// Request is an encoded RunFunctionRequest.
	Request []byte
}

// Answer is an encoded RunFunctionResponse, or why there is none.
type Answer struct {
	Response []byte
	Fault    Fault
	// Detail is the error, or the end of the function's log.
	Detail string
}

// Fault says why a call has no response.
type Fault int

// The faults.
const (
	NoFault Fault = iota
	// Unavailable is no fault of the function: it could not be fetched, started or reached.
	Unavailable
	// NeverListened is a function that ended, or took too long, before it served.
	NeverListened
	// Rejected is a call that the function answered with an error of gRPC.
	Rejected
	Crashed
	TimedOut
)

// Caller makes a call. It is safe for concurrent use.
type Caller func(Call) Answer

// Client calls one function over one connection.
type Client struct{ conn *grpc.ClientConn }

// New returns a client that owns a connection. It never makes another.
func New(conn net.Conn) (*Client, error) {
	unused := make(chan net.Conn, 1)
	unused <- conn
	dial := func(context.Context, string) (net.Conn, error) {
		select {
		case conn := <-unused:
			return conn, nil
		default:
			return nil, net.ErrClosed
		}
	}
	client, err := grpc.NewClient("passthrough:///localhost",
		grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithIdleTimeout(0))
	return &Client{client}, err
}

// Close ends the connection.
func (c *Client) Close() { _ = c.conn.Close() }

// Run makes one call. Older functions serve only v1beta1, whose messages are the same.
func (c *Client) Run(ctx context.Context, request []byte, timeout time.Duration) Answer {
	// A deadline would be sent along, and the function could then fail in its own words first.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(timeout, cancel)
	// An Empty keeps every field as bytes.
	var in, out emptypb.Empty
	in.ProtoReflect().SetUnknown(request)
	err := c.conn.Invoke(ctx, fnv1.FunctionRunnerService_RunFunction_FullMethodName, &in, &out)
	if status.Code(err) == codes.Unimplemented {
		err = c.conn.Invoke(ctx, v1beta1.FunctionRunnerService_RunFunction_FullMethodName, &in, &out)
	}
	inTime := timer.Stop()
	switch {
	case err == nil:
		return Answer{Response: out.ProtoReflect().GetUnknown()}
	case !inTime:
		return Answer{Fault: TimedOut, Detail: timeout.String()}
	case ctx.Err() != nil:
		return Answer{Fault: Unavailable, Detail: ctx.Err().Error()}
	case status.Code(err) == codes.Unavailable:
		return Answer{Fault: Crashed}
	}
	return Answer{Fault: Rejected, Detail: status.Convert(err).Message()}
}
