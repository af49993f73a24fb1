package server_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	functionserver "github.com/cuegate/cuegate/function/server"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// TestMain lets the test binary stand in for cuegate, so that the tests run real servers and workers.
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "function" {
		os.Exit(m.Run())
	}
	root := &cobra.Command{Use: "cuegate"}
	root.AddCommand(functionserver.Command())
	if root.Execute() != nil {
		os.Exit(2)
	}
}

// patience is only ever used up by a test that fails.
const patience = 2 * time.Minute

type object = engine.Object

// module returns the files of a module whose one ConfigMap, "config", has the given fields as its data.
func module(name, data string) map[string]string {
	return map[string]string{
		"cue.mod/module.cue": fmt.Sprintf(`module: "example.com/%s@v0", language: version: "v0.16.0"`, name),
		"transform.cue": `package app

import ("list", "strings")

_imported: [list.Range(0, 0, 1), strings.Repeat("", 0)]
out: {
	input: {spec: {...}, metadata: name: string, observedResources: [string]: {...}, ...}
	resources: config: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: input.metadata.name}
	resources: config: object: data: {` + data + `}
}`,
	}
}

func pinned(pushed registrytest.Module) function.Input {
	return function.Input{Module: pushed.Ref, ExpectedDigest: pushed.Digest}
}

func request(step function.Input, spec object) *fnv1.RunFunctionRequest {
	return functiontest.Request(step, engine.Input{Name: "demo", Spec: spec})
}

// logs collects a server's standard error.
type logs struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logs) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logs) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type server struct {
	t                *testing.T
	cmd              *exec.Cmd
	logs             *logs
	exited           chan struct{}
	Address, Metrics string
	conn             *grpc.ClientConn
}

// command has no home and no setting of the user's. Each of settings is a flag or a variable.
func command(t *testing.T, settings ...string) *exec.Cmd {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "function", "--address=127.0.0.1:0", "--metrics-address=127.0.0.1:0")
	temp := t.TempDir()
	cmd.Env = []string{"CUE_REGISTRY=none", "TMPDIR=" + temp, "TMP=" + temp}
	for _, setting := range settings {
		if strings.HasPrefix(setting, "-") {
			cmd.Args = append(cmd.Args, setting)
		} else {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	return cmd
}

// serve starts a server without TLS that fetches from the registry.
func serve(t *testing.T, registry *registrytest.Registry, settings ...string) *server {
	t.Helper()
	return start(t, append(settings, "--insecure", "CUE_REGISTRY="+registry.CUERegistry())...)
}

func start(t *testing.T, settings ...string) *server {
	t.Helper()
	s := &server{t: t, cmd: command(t, settings...), logs: &logs{}, exited: make(chan struct{})}
	s.cmd.Stderr = s.logs
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = s.cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = s.cmd.Process.Kill()
		<-s.exited
		if t.Failed() {
			t.Log(s.logs)
		}
	})
	eventually(t, "the server starts", func() bool { return strings.Contains(s.logs.String(), "\n") })
	if err := json.NewDecoder(strings.NewReader(s.logs.String())).Decode(s); err != nil {
		t.Fatal(err)
	}
	s.conn = s.dial(insecure.NewCredentials())
	return s
}

func (s *server) dial(transport credentials.TransportCredentials) *grpc.ClientConn {
	conn, err := grpc.NewClient(s.Address, grpc.WithTransportCredentials(transport))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (s *server) try(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return fnv1.NewFunctionRunnerServiceClient(s.conn).RunFunction(ctx, req)
}

// The expect methods may be called from any goroutine.

// expect checks that a call renders a value as data.value, and returns the response.
func (s *server) expect(req *fnv1.RunFunctionRequest, value string) *fnv1.RunFunctionResponse {
	s.t.Helper()
	rsp, err := s.try(s.t.Context(), req)
	if fatal := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL); err != nil || fatal != "" || valueOf(rsp) != value {
		s.t.Errorf("got value %q, fatal result %q and error %v; want value %q", valueOf(rsp), fatal, err, value)
	}
	return rsp
}

// expectFatal checks that a call renders nothing and fails with all the phrases, and returns the message.
func (s *server) expectFatal(req *fnv1.RunFunctionRequest, phrases ...string) string {
	s.t.Helper()
	rsp, err := s.try(s.t.Context(), req)
	fatal := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL)
	for _, phrase := range phrases {
		if !strings.Contains(fatal, phrase) || rsp.GetDesired().GetResources()["config"] != nil {
			s.t.Errorf("got fatal result %q and error %v; want %q and no object", fatal, err, phrase)
		}
	}
	return fatal
}

// await calls until the response is accepted.
func (s *server) await(what string, req *fnv1.RunFunctionRequest, accept func(*fnv1.RunFunctionResponse) bool) {
	s.t.Helper()
	eventually(s.t, what, func() bool {
		rsp, err := s.try(s.t.Context(), req)
		return err == nil && accept(rsp)
	})
}

func valueOf(rsp *fnv1.RunFunctionResponse) string {
	data := rsp.GetDesired().GetResources()["config"].GetResource().GetFields()["data"]
	return data.GetStructValue().GetFields()["value"].GetStringValue()
}

func warnings(rsp *fnv1.RunFunctionResponse) string {
	return functiontest.Messages(rsp, fnv1.Severity_SEVERITY_WARNING)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
