package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/engine"
	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/testing/functiontest"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

// cloud stands in for three clouds' registries and identity services. It is the function's proxy, so every
// name leads to it, and its metadata server. The replies are those of the clouds' API references.
type cloud struct {
	registry http.Handler
	// asked holds each host that got a request.
	asked sync.Map
}

const (
	ecrHost = "123456789012.dkr.ecr.us-east-1.amazonaws.com"
	garHost = "europe-docker.pkg.dev"
	acrHost = "example.azurecr.io"
	// lookalikeHost must get no token.
	lookalikeHost = "example.azurecr.io.example.com"
	entraHost     = "login.microsoftonline.com"
	ecrAPIHost    = "api.ecr.us-east-1.amazonaws.com"
)

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.asked.Store(r.Host, true)
	reply := func(format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, format, args...)
	}
	expires := time.Now().Add(time.Hour).Unix()
	_, password, _ := r.BasicAuth()
	switch {
	case r.Host == ecrAPIHost && strings.Contains(r.Header.Get("Authorization"), "Credential=pod-key/"):
		reply(`{"authorizationData": [{"authorizationToken": %q, "expiresAt": %d, "proxyEndpoint": "https://%s"}]}`,
			base64.StdEncoding.EncodeToString([]byte("AWS:from-aws")), expires, ecrHost)
	case strings.HasSuffix(r.URL.Path, "/service-accounts/default/token"):
		reply(`{"access_token": "from-google", "expires_in": 3600, "token_type": "Bearer"}`)
	case strings.HasPrefix(r.URL.Path, "/computeMetadata/"):
		http.NotFound(w, r)
	case r.Host == entraHost && r.PostFormValue("client_assertion") == "pod-token":
		reply(`{"access_token": "from-entra", "expires_in": "3600", "expires_on": "%d", "token_type": "Bearer"}`, expires)
	case r.URL.Path == "/oauth2/exchange" && r.PostFormValue("access_token") == "from-entra":
		reply(`{"refresh_token": "from-acr"}`)
	case r.URL.Path == "/oauth2/token" && r.PostFormValue("refresh_token") == "from-acr":
		reply(`{"access_token": "for-acr"}`)
	case r.Host == ecrHost && password == "from-aws", r.Host == garHost && password == "from-google", r.Header.Get("Authorization") == "Bearer for-acr":
		c.registry.ServeHTTP(w, r)
	case strings.Contains(r.Host, "azurecr"):
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="https://%s/oauth2/token",service=%[1]q`, r.Host))
		w.WriteHeader(http.StatusUnauthorized)
	default:
		w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
}

// start returns the environment in which a process reaches the stand-in, and nothing else.
func (c *cloud) start(t *testing.T) []string {
	dir := t.TempDir()
	secure := httptest.NewUnstartedServer(c)
	secure.TLS = functiontest.Certificates(t, dir, ecrHost, garHost, acrHost, lookalikeHost, entraHost, ecrAPIHost)
	secure.StartTLS()
	t.Cleanup(secure.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, secure.Listener.Addr().String())
		} else {
			c.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(proxy.Close)
	return []string{
		"HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + filepath.Join(dir, "ca.crt"),
		"GCE_METADATA_HOST=" + proxy.Listener.Addr().String(), "AWS_EC2_METADATA_DISABLED=true",
	}
}

func tunnel(w http.ResponseWriter, address string) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(server, client) }()
	_, _ = io.Copy(client, server)
}

func TestTheFunctionFetchesWithItsCloudIdentity(t *testing.T) {
	harness.RequireLoopbackOnly(t)
	registry := registrytest.New(t, registrytest.Options{})
	c := &cloud{registry: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: registry.Host})}
	hosts := []string{lookalikeHost, ecrHost, garHost, acrHost}
	var routes, refs []string
	for i, host := range hosts {
		path := fmt.Sprint("example.com/greeter", i)
		module := releasetest.Greeter.With(releasetest.Files{"cue.mod/module.cue": releasetest.ModuleFile(path+"@v0", "self")})
		refs = append(refs, registry.PushFiles(t, module, "v0.1.0").Ref)
		routes = append(routes, path+"="+host)
	}

	cmd := exec.Command(harness.Binary(t, "cuegate-function"), "--insecure")
	cmd.Env = append(c.start(t), "CUE_REGISTRY="+strings.Join(routes, ",")+",none", "HOME="+t.TempDir(),
		"AWS_ACCESS_KEY_ID=pod-key", "AWS_SECRET_ACCESS_KEY=pod-secret",
		"AZURE_CLIENT_ID=client", "AZURE_TENANT_ID=tenant", "AZURE_FEDERATED_TOKEN=pod-token")
	conn, err := grpc.NewClient(harness.StartFunction(t, cmd).Endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	for i, host := range hosts {
		req := functiontest.Request(function.Input{Module: refs[i]}, engine.Input{Name: "demo", Spec: engine.Object{}})
		rsp, err := fnv1.NewFunctionRunnerServiceClient(conn).RunFunction(t.Context(), req)
		fatal := functiontest.Messages(rsp, fnv1.Severity_SEVERITY_FATAL)
		_, askedAzure := c.asked.Load(entraHost)
		switch {
		case err != nil:
			t.Fatal(err)
		case host == lookalikeHost && (askedAzure || !strings.Contains(fatal, "denied")):
			t.Errorf("%s was taken for Azure's: %q", host, fatal)
		case host != lookalikeHost && fatal != "":
			t.Errorf("%s: %s", host, fatal)
		}
	}
}
