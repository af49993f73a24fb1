package harness

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Function is a running composition function.
type Function struct {
	*Process
	// Endpoint is 127.0.0.1:PORT.
	Endpoint string
}

// StartFunction runs a function's command as its pod would: with mTLS, no added argument, no home and no
// variable but those in cmd.Env, such as CUE_REGISTRY. Variables of ours keep it to loopback.
func (x *Crossplane) StartFunction(t testing.TB, cmd *exec.Cmd) *Function {
	t.Helper()
	cmd.Env = append(cmd.Env, "TLS_SERVER_CERTS_DIR="+x.certificates)
	return StartFunction(t, cmd)
}

// StartRealFunction runs one of crossplane-contrib's functions from the bin folder, with mTLS.
func (x *Crossplane) StartRealFunction(t testing.TB, name string) *Function {
	t.Helper()
	RequireLoopbackOnly(t) // it also serves metrics on every interface
	port := FreePort(t)
	f := &Function{Endpoint: fmt.Sprint("127.0.0.1:", port)}
	f.Process = Background(t, exec.Command(Binary(t, name), "--address", f.Endpoint, "--tls-certs-dir", x.certificates))
	if err := f.await(func() error { return dial(port) }); err != nil {
		t.Fatal(err)
	}
	return f
}

// ServeFunction serves a function in this process, with Crossplane's certificate.
func (x *Crossplane) ServeFunction(t testing.TB, function fnv1.FunctionRunnerServiceServer) *Function {
	t.Helper()
	certificate, err := credentials.NewServerTLSFromFile(filepath.Join(x.certificates, "tls.crt"), filepath.Join(x.certificates, "tls.key"))
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.Creds(certificate))
	fnv1.RegisterFunctionRunnerServiceServer(server, function)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return &Function{Endpoint: listener.Addr().String()}
}

// ReadableCertificates returns a folder with a function's certificates, which any user may read, as from a mounted Secret.
func (x *Crossplane) ReadableCertificates(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tls")
	if err := os.CopyFS(dir, os.DirFS(x.certificates)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// StartFunction runs a function's command with no Crossplane, so the command needs --insecure.
func StartFunction(t testing.TB, cmd *exec.Cmd) *Function {
	t.Helper()
	port := FreePort(t)
	f := &Function{Endpoint: fmt.Sprint("127.0.0.1:", port)}
	defaults := []string{"CUE_REGISTRY=none", "TMPDIR=" + t.TempDir(), "CUEGATE_ADDRESS=" + f.Endpoint, "CUEGATE_METRICS_ADDRESS=127.0.0.1:0"}
	cmd.Env = append(defaults, cmd.Env...)
	f.Process = Background(t, cmd)
	if err := f.await(func() error { return dial(port) }); err != nil {
		t.Fatal(err)
	}
	return f
}

// AddFunction makes a running function answer to a functionRef name, with no package.
func (x *Crossplane) AddFunction(t testing.TB, name string, function *Function) {
	t.Helper()
	revision := x.Apply(t, fmt.Sprintf(`
apiVersion: pkg.crossplane.io/v1
kind: FunctionRevision
metadata:
  name: %[1]s-1
  labels: {pkg.crossplane.io/package: %[1]s}
  annotations: {crossplane.io/paused: "true"} # so that the image is not pulled
spec: {desiredState: Active, revision: 1, image: "127.0.0.1:1/unused:v0.0.0"}`, name))[0]
	x.SetStatus(t, revision, map[string]any{"endpoint": function.Endpoint, "capabilities": []any{"composition"}})
}

// Route sends the calls for an installed Function to a running one, in the place of its pod, and
// waits until its package is healthy. An empty name means the only Function there is.
func (x *Crossplane) Route(t testing.TB, name string, function *Function) {
	t.Helper()
	revisions, err := x.Resource("pkg.crossplane.io/v1", "FunctionRevision", "")
	if err != nil {
		t.Fatal(err)
	}
	var options metav1.ListOptions
	if name != "" {
		options.LabelSelector = "pkg.crossplane.io/package=" + name
	}
	var active []*unstructured.Unstructured
	Eventually(t, "a revision of the Function "+name, func() error {
		list, err := revisions.List(t.Context(), options)
		if err != nil {
			return err
		}
		active = nil
		for _, revision := range list.Items {
			if fieldpath.Text(revision.Object, "spec", "desiredState") == "Active" {
				active = append(active, &revision)
			}
		}
		if len(active) != 1 {
			return fmt.Errorf("%d revisions are active", len(active))
		}
		return nil
	})

	// A revision whose package holds a CRD is healthy only once it names its certificate.
	x.applyCertificate(t)
	x.Await(t, active[0], func(current *unstructured.Unstructured) error {
		if fieldpath.Text(current.Object, "status", "endpoint") != function.Endpoint {
			x.SetStatus(t, current, map[string]any{"endpoint": function.Endpoint, "tlsServerSecretName": certificateSecret})
			return errors.New("the endpoint is not set yet")
		}
		return HasCondition(current, "RevisionHealthy", "True", "")
	})
}

// AwaitProviders does for each Provider what its runtime would: it names a certificate, without which Crossplane
// installs none of its CRDs. It waits until their revisions are healthy. No provider runs.
func (x *Crossplane) AwaitProviders(t testing.TB) {
	t.Helper()
	revisions, err := x.Resource("pkg.crossplane.io/v1", "ProviderRevision", "")
	if err != nil {
		t.Fatal(err)
	}
	x.applyCertificate(t)
	Eventually(t, "the providers", func() error {
		list, err := revisions.List(t.Context(), metav1.ListOptions{})
		if err != nil || len(list.Items) == 0 {
			return errors.Join(err, errors.New("there is no ProviderRevision"))
		}
		for _, revision := range list.Items {
			if fieldpath.Text(revision.Object, "status", "tlsServerSecretName") == "" {
				x.SetStatus(t, &revision, map[string]any{"tlsServerSecretName": certificateSecret})
			}
			err = errors.Join(err, HasCondition(&revision, "RevisionHealthy", "True", ""))
		}
		return err
	})
}

const certificateSecret = "package-tls"

func (x *Crossplane) applyCertificate(t testing.TB) {
	t.Helper()
	certificate, err := os.ReadFile(filepath.Join(x.certificates, "tls.crt"))
	if err != nil {
		t.Fatal(err)
	}
	x.Apply(t, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s, namespace: crossplane-system}, stringData: {tls.crt: %q}}`, certificateSecret, certificate))
}
