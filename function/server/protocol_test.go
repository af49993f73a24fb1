package server_test

import (
	"crypto/tls"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
)

// metric adds up the samples that start with prefix.
func (s *server) metric(prefix string) float64 {
	s.t.Helper()
	response, err := http.Get("http://" + s.Metrics + "/metrics")
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatal(err)
	}
	var sum float64
	for line := range strings.SplitSeq(string(text), "\n") {
		if strings.HasPrefix(line, prefix) {
			value, _ := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
			sum += value
		}
	}
	return sum
}

func TestMutualTLSIsTheDefault(t *testing.T) {
	if output, err := command(t).CombinedOutput(); err == nil || !strings.Contains(string(output), "no certificates") {
		t.Fatalf("started with no certificates: %v, %s", err, output)
	}
	registry := registrytest.New(t, registrytest.Options{})
	req := request(pinned(push(t, registry, "a")), nil)
	dir := t.TempDir()
	trusted := functiontest.Certificates(t, dir)
	s := start(t, "TLS_SERVER_CERTS_DIR="+dir, "CUE_REGISTRY="+registry.CUERegistry())
	refused := func(who string) {
		t.Helper()
		if _, err := s.try(t.Context(), req); status.Code(err) != codes.Unavailable {
			t.Errorf("%s: got %v", who, err)
		}
	}
	refused("a client without TLS")
	s.conn = s.dial(credentials.NewTLS(&tls.Config{RootCAs: trusted.RootCAs}))
	refused("a client without a certificate")
	stranger := functiontest.Certificates(t, t.TempDir())
	stranger.RootCAs = trusted.RootCAs
	s.conn = s.dial(credentials.NewTLS(stranger))
	refused("a client of another authority")

	s.conn = s.dial(credentials.NewTLS(trusted))
	s.expect(req, "a")
	renewed := functiontest.Certificates(t, dir)
	s.conn = s.dial(credentials.NewTLS(renewed))
	s.expect(req, "a")
}

func TestBadFlagsAreRefused(t *testing.T) {
	for setting, want := range map[string]string{
		"--resolve-interval=0":    "--resolve-interval must be above zero",
		"--workers=-1":            "--workers must be above zero",
		"CUEFN_MAX_MEMORY=1":      "--max-memory must be from 64",
		"CUEGATE_MAX_MEMORY=much": "CUEGATE_MAX_MEMORY",
	} {
		if output, err := command(t, "--insecure", setting).CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: got %v, %s", setting, err, output)
		}
	}
}

func TestHealthMetricsAndTheBetaProtocol(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	req := request(pinned(push(t, registry, "a")), nil)
	s := serve(t, registry)
	health, err := grpc_health_v1.NewHealthClient(s.conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if health.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("health: %v, %v", health, err)
	}
	beta := &v1beta1.RunFunctionResponse{}
	if err := s.conn.Invoke(t.Context(), v1beta1.FunctionRunnerService_RunFunction_FullMethodName, req, beta); beta.GetDesired().GetResources()["config"] == nil {
		t.Errorf("v1beta1: %v, %v", beta, err)
	}
	s.expect(req, "a")
	s.expectFatal(request(function.Input{Module: "example.com/missing@v0.1.0"}, nil), "not found")
	for sample, want := range map[string]float64{
		`cuegate_function_calls_total{module="example.com/app@v0",outcome="rendered"}`: 2,
		`cuegate_function_calls_total{module="",outcome="unavailable"}`:                1,
		`cuegate_function_call_duration_seconds_count{module="example.com/app@v0"}`:    2,
	} {
		if got := s.metric(sample); got != want {
			t.Errorf("%s is %v, want %v", sample, got, want)
		}
	}
}

func TestStepInput(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	ref := push(t, registry, "a").Ref
	s := serve(t, registry)
	with := func(input object) *fnv1.RunFunctionRequest {
		req := request(function.Input{}, nil)
		req.Input = functiontest.Struct(input)
		return req
	}
	s.expect(with(object{"module": ref, "metadata": object{"name": "ignored"}}), "a")
	s.expectFatal(&fnv1.RunFunctionRequest{}, `"module" is required`)
	s.expectFatal(with(object{"module": "example.com/app@v0"}), "full version")
	s.expectFatal(with(object{"module": 1}), "module")
	s.expectFatal(with(object{"module": ref, "expectedDigset": "x"}), `unknown field "expectedDigset"`)
	s.expectFatal(with(object{"module": ref, "expectedDigest": "sha256:abc"}), "invalid expected digest")
}

func TestAFailedRenderNamesThePlaceAndKeepsSecrets(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	step := pinned(registry.PushFiles(t, module("app", `value: "other" & (input.observedResources.login.data.password)`), "v0.1.0"))
	s := serve(t, registry, "--debug")
	secret := object{"apiVersion": "v1", "kind": "Secret", "data": object{"password": "aHVudGVyMg=="}}
	req := functiontest.Request(step, engine.Input{Name: "demo", Observed: map[string]object{"login": secret}})
	req.Desired = &fnv1.State{Resources: map[string]*fnv1.Resource{"earlier": {Resource: functiontest.Struct(object{"kind": "Service"})}}}

	message := s.expectFatal(req, "transform.cue:9:", "resources.config.object.data.value")
	rsp, err := s.try(t.Context(), req)
	if diff := cmp.Diff(req.Desired, rsp.GetDesired(), protocmp.Transform()); err != nil || diff != "" {
		t.Errorf("the desired state changed: %v\n%s", err, diff)
	}
	eventually(t, "the call is logged", func() bool { return strings.Contains(s.logs.String(), `"outcome":"failed"`) })
	if shown := message + s.logs.String(); strings.Contains(shown, "aHVudGVyMg") {
		t.Errorf("the secret is in %s", shown)
	}
}

func TestAwkwardValues(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	s := serve(t, registry)
	echo := pinned(registry.PushFiles(t, module("echo", `value: "\(input.observedResources.seen.value)"`), "v0.1.0"))
	for value, want := range map[any]string{"a\ufeffb": "a\ufeffb", 3: "3", 1.5: "1.5"} {
		s.expect(functiontest.Request(echo, engine.Input{Name: "demo", Observed: map[string]object{"seen": {"value": value}}}), want)
	}
	huge := pinned(registry.PushFiles(t, module("huge", `value: 9223372036854775808`), "v0.1.0"))
	s.expectFatal(request(huge, nil), "transform.cue:9:", "does not fit in 64 bits")
}

func TestMessageSizes(t *testing.T) {
	registry := registrytest.New(t, registrytest.Options{})
	step := pinned(registry.PushFiles(t, module("app", `value: "a", let kb = strings.Repeat("x", 1024), for i in list.Range(0, input.spec.kb, 1) {"k\(i)": kb}`), "v0.1.0"))
	s := serve(t, registry)
	large := request(step, object{"kb": 0, "padding": strings.Repeat("x", 5<<20)})
	if warning := warnings(s.expect(large, "a")); warning != "" {
		t.Error(warning)
	}
	if _, err := serve(t, registry, "--max-recv-message-size=4").try(t.Context(), large); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("got %v", err)
	}
	if warning := warnings(s.expect(request(step, object{"kb": 3600}), "a")); !strings.Contains(warning, "close to the 4 MiB") {
		t.Errorf("got warning %q", warning)
	}
	s.expectFatal(request(step, object{"kb": 4200}), "at most 4 MiB")
}
