package harness

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// Renderer is `crossplane internal render`, with real functions running beside it.
type Renderer struct {
	program string
	// addresses holds each function's socket, by name.
	addresses map[string]string
}

// StartRenderer starts functions from the repository's bin folder. They live as long as the test.
func StartRenderer(t testing.TB, functions ...string) *Renderer {
	t.Helper()
	RequireLoopbackOnly(t) // each function serves its metrics on every interface
	r := &Renderer{program: Binary(t, "crossplane"), addresses: map[string]string{}}
	// A socket's path is short, and a test's own folder may not be.
	dir, err := os.MkdirTemp("", "fn")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	for _, name := range functions {
		socket := filepath.Join(dir, name)
		cmd := exec.Command(Binary(t, name), "--insecure", "--network=unix", "--address="+socket)
		cmd.Env = []string{"TZ=UTC"}
		err := Background(t, cmd).await(func() error {
			conn, err := net.Dial("unix", socket)
			if err != nil {
				return err
			}
			return conn.Close()
		})
		if err != nil {
			t.Fatal(err)
		}
		r.addresses[name] = "unix://" + socket
	}
	return r
}

// RenderInput is one reconcile. Definition may be nil, for an XR of Crossplane 2.
type RenderInput struct {
	Composite, Composition, Definition map[string]any
	// Observed objects name their resource in Crossplane's annotation. Cluster holds all others.
	Observed, Cluster []map[string]any
}

// Rendered is what Crossplane made of it.
type Rendered struct {
	Composite map[string]any
	Composed  []map[string]any
	// Failure is what Crossplane printed where the reconcile failed, or "".
	Failure string
	// CPU is what the command used. The functions' share is not in it.
	CPU time.Duration
}

// The field numbers of crossplane.render.v1alpha1, whose Go package would bring Crossplane's dependencies with it.
const (
	compositeField = 2 // of RenderRequest and RenderResponse

	inputComposite   = 1
	inputComposition = 2
	inputFunctions   = 3
	inputObserved    = 4
	inputRequired    = 5
	inputDefinition  = 8

	functionName    = 1
	functionAddress = 2

	outputComposite = 1
	outputComposed  = 2
)

// Render runs one reconcile. The error means that it could not be run.
func (r *Renderer) Render(in RenderInput) (*Rendered, error) {
	request, err := r.encode(in)
	if err != nil {
		return nil, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(r.program, "internal", "render")
	cmd.Env = []string{}
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	if cmd.ProcessState == nil {
		return nil, err
	}
	rendered := &Rendered{CPU: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
	if err != nil {
		rendered.Failure = fmt.Sprint(err, ": ", &stderr)
		return rendered, nil
	}
	return rendered, rendered.decode(stdout.Bytes())
}

func appendField(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

func (r *Renderer) encode(in RenderInput) ([]byte, error) {
	var input []byte
	for name, address := range r.addresses {
		input = appendField(input, inputFunctions, appendField(appendField(nil, functionName, []byte(name)), functionAddress, []byte(address)))
	}
	objects := map[protowire.Number][]map[string]any{
		inputComposite: {in.Composite}, inputComposition: {in.Composition}, inputObserved: in.Observed, inputRequired: in.Cluster,
	}
	if in.Definition != nil {
		objects[inputDefinition] = []map[string]any{in.Definition}
	}
	for field, list := range objects {
		for _, object := range list {
			message, err := structpb.NewStruct(object)
			if err != nil {
				return nil, err
			}
			data, err := proto.Marshal(message)
			if err != nil {
				return nil, err
			}
			input = appendField(input, field, data)
		}
	}
	return appendField(nil, compositeField, input), nil
}

// fieldsOf returns the values of one field of a message that holds only messages.
func fieldsOf(message []byte, wanted protowire.Number) [][]byte {
	var values [][]byte
	for len(message) > 0 {
		field, _, tagLength := protowire.ConsumeTag(message)
		value, length := protowire.ConsumeBytes(message[max(tagLength, 0):])
		if tagLength < 0 || length < 0 {
			break
		}
		if field == wanted {
			values = append(values, value)
		}
		message = message[tagLength+length:]
	}
	return values
}

func (r *Rendered) decode(response []byte) error {
	output := bytes.Join(fieldsOf(response, compositeField), nil)
	composites := fieldsOf(output, outputComposite)
	if len(composites) != 1 {
		return fmt.Errorf("the response has %d composites", len(composites))
	}
	for i, data := range append(composites, fieldsOf(output, outputComposed)...) {
		var object structpb.Struct
		if err := proto.Unmarshal(data, &object); err != nil {
			return err
		}
		if i == 0 {
			r.Composite = object.AsMap()
		} else {
			r.Composed = append(r.Composed, object.AsMap())
		}
	}
	return nil
}
