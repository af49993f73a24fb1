// Package registrytest runs a real OCI registry on loopback for tests.
package registrytest

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Options say what kind of registry to start. The zero value is open to all and, like GHCR, has no referrers API.
type Options struct {
	// User and Password, when set, are demanded of every request.
	User, Password string
	// Tokens makes clients exchange that login for a bearer token, as hosted registries do.
	Tokens bool
	// Referrers turns the referrers API on.
	Referrers bool
	// Service makes it behave as a hosted registry does. All but ECR hand out tokens, each for its own scopes.
	Service Service
	// ImmutableTags refuses to move a tag.
	ImmutableTags bool
}

// Registry is a running registry.
type Registry struct {
	// Host is 127.0.0.1:PORT.
	Host string

	options Options
	store   http.Handler
	server  *httptest.Server
	closing chan struct{}
	close   sync.Once

	mu       sync.Mutex
	requests []string
	fault    Fault
	// repositories holds those that exist, and grants the scopes of each token of a Service.
	repositories map[string]bool
	grants       map[string][]string
}

// New starts a registry that stops with the test.
func New(t testing.TB, options Options) *Registry {
	t.Helper()
	r := Start(options)
	t.Cleanup(r.Close)
	return r
}

// Start starts a registry that the caller must close.
func Start(options Options) *Registry {
	r := &Registry{options: options, closing: make(chan struct{}), repositories: map[string]bool{}, grants: map[string][]string{}}
	r.store = registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithReferrersSupport(options.Referrers))
	r.server = httptest.NewServer(http.HandlerFunc(r.serve))
	r.Host = r.server.Listener.Addr().String()
	return r
}

// Close stops the registry, so that connections to it are refused.
func (r *Registry) Close() {
	r.close.Do(func() {
		close(r.closing)
		r.server.Close()
	})
}

// CUERegistry is the value of CUE_REGISTRY that sends every module here.
func (r *Registry) CUERegistry() string { return r.Host + "+insecure" }

// Requests lists what clients have asked so far, each as "METHOD /path".
func (r *Registry) Requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]string(nil), r.requests...)
}

// Direct returns the options with which go-containerregistry reaches the content with no
// login, fault or count, to set a test up or to inspect its outcome.
func (r *Registry) Direct() []remote.Option {
	return []remote.Option{remote.WithTransport(direct{r.store})}
}

// Ref parses "repository:tag" or "repository@digest" as a reference into this registry.
func (r *Registry) Ref(t testing.TB, path string) name.Reference {
	t.Helper()
	ref, err := name.ParseReference(r.Host+"/"+path, name.StrictValidation)
	if err != nil {
		t.Fatal(err)
	}
	return ref
}

// DockerConfig writes the login as Docker's config.json and returns the folder, for DOCKER_CONFIG.
func (r *Registry) DockerConfig(t testing.TB) string {
	t.Helper()
	login := map[string]string{"username": r.options.User, "password": r.options.Password}
	data, err := json.Marshal(map[string]any{"auths": map[string]any{r.Host: login}})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "config.json"), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Token is the bearer token that a registry with Options.Tokens hands out and accepts.
const Token = "registrytest-token"

func (r *Registry) serve(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	r.requests = append(r.requests, req.Method+" "+req.URL.Path)
	fault := r.fault
	r.mu.Unlock()
	if fault != nil && fault(w, req.WithContext(untilClosed(req.Context(), r.closing))) {
		return
	}

	user, password, _ := req.BasicAuth()
	loggedIn := user == r.options.User && password == r.options.Password
	switch {
	case r.options.ImmutableTags && r.movesTag(req):
		refuseWith(w, http.StatusBadRequest, "TAG_INVALID", "the tag exists, and cannot be overwritten because the repository is immutable")
	case r.options.Service != "":
		r.serveAsService(w, req, loggedIn)
	case r.options.User == "":
		r.store.ServeHTTP(w, req)
	case !r.options.Tokens && loggedIn, r.options.Tokens && req.Header.Get("Authorization") == "Bearer "+Token:
		r.store.ServeHTTP(w, req)
	case !r.options.Tokens:
		w.Header().Set("WWW-Authenticate", `Basic realm="registrytest"`)
		refuse(w, http.StatusUnauthorized)
	case req.URL.Path == "/token" && loggedIn:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"token": "`+Token+`"}`)
	default:
		w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="registrytest"`)
		refuse(w, http.StatusUnauthorized)
	}
}

// direct hands requests to the registry's store inside this process.
type direct struct{ store http.Handler }

func (d direct) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body == nil {
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	recorder := httptest.NewRecorder()
	d.store.ServeHTTP(recorder, req)
	response := recorder.Result()
	response.Request = req
	return response, nil
}
