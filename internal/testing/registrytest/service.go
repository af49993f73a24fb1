package registrytest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// Service is a hosted registry, as far as it departs from the OCI distribution specification.
type Service string

const (
	// Quay grants no pull on a repository that does not exist, and creates it for a token that
	// asks to push. From quay/quay, endpoints/v2/v2auth.py.
	Quay Service = "quay"
	// GHCR refuses at the token endpoint, with a 403: a stranger always, as users report, and here
	// also a pull of a package that does not exist, which is the worst that it may do.
	GHCR Service = "ghcr"
	// GitLab takes only the media types on its list (ocx-sh/ocx issue 480; CUE's were added in February 2024),
	// and reads the tag sha256-HEX as a digest (oras-project/oras-go issue 1396).
	GitLab Service = "gitlab"
	// DockerHub grants nothing on a name of more than two parts (cue-lang/cue issue 2816), and
	// no plain pull on a repository that does not exist.
	DockerHub Service = "dockerhub"
	// ECR takes a login with each request, and has only the repositories that were created
	// beforehand (aws/containers-roadmap issue 853).
	ECR Service = "ecr"
)

// Create adds repositories, as an administrator must on ECR.
func (r *Registry) Create(repositories ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, repository := range repositories {
		r.repositories[repository] = true
	}
}

// Exists reports whether a Service has a repository.
func (r *Registry) Exists(repository string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.repositories[repository]
}

var contentPath = regexp.MustCompile(`^/v2/(.+)/(manifests|blobs|tags|referrers)/(.*)$`)

// target is what a request is about. It is zero for the greeting.
type target struct{ repository, kind, reference string }

func targetOf(req *http.Request) target {
	parts := contentPath.FindStringSubmatch(req.URL.Path)
	if parts == nil {
		return target{}
	}
	return target{repository: parts[1], kind: parts[2], reference: parts[3]}
}

func (r *Registry) serveAsService(w http.ResponseWriter, req *http.Request, loggedIn bool) {
	service := r.options.Service
	at := targetOf(req)
	switch {
	case service == ECR && !loggedIn:
		w.Header().Set("WWW-Authenticate", `Basic realm="ecr"`)
		refuse(w, http.StatusUnauthorized)
	case service == ECR && at.repository != "" && !r.Exists(at.repository):
		refuseWith(w, http.StatusNotFound, "NAME_UNKNOWN", fmt.Sprintf("The repository with name '%s' does not exist in the registry", at.repository))
	case service == ECR:
		r.store.ServeHTTP(w, req)
	case req.URL.Path == "/token":
		r.issueToken(w, req, loggedIn)
	case !r.authorized(w, req, at):
	case service == GitLab && at.kind == "manifests":
		r.serveGitLabManifest(w, req, at)
	default:
		if req.Method == http.MethodPut && at.kind == "manifests" {
			r.Create(at.repository)
		}
		r.store.ServeHTTP(w, req)
	}
}

func (r *Registry) issueToken(w http.ResponseWriter, req *http.Request, loggedIn bool) {
	service := r.options.Service
	var granted []string
	for _, scope := range strings.Fields(strings.Join(req.URL.Query()["scope"], " ")) {
		repository, actions, _ := strings.Cut(strings.TrimPrefix(scope, "repository:"), ":")
		pushes := strings.Contains(actions, "push")
		visible := pushes || service == GitLab || r.Exists(repository)
		switch {
		case service == GHCR && (!loggedIn || !visible):
			refuseWith(w, http.StatusForbidden, "DENIED", "requested access to the resource is denied")
			return
		case !loggedIn, !visible, service == DockerHub && strings.Count(repository, "/") > 1:
			continue
		case service == Quay && pushes:
			r.Create(repository)
		}
		for action := range strings.SplitSeq(actions, ",") {
			granted = append(granted, repository+":"+action)
		}
	}
	r.mu.Lock()
	token := fmt.Sprint("token-", len(r.grants))
	r.grants[token] = granted
	r.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"token": %q}`, token)
}

// authorized answers a request whose token does not cover it with a challenge.
func (r *Registry) authorized(w http.ResponseWriter, req *http.Request, at target) bool {
	needed, scope := "push", "pull,push"
	if req.Method == http.MethodGet || req.Method == http.MethodHead {
		needed, scope = "pull", "pull"
	}
	r.mu.Lock()
	granted, known := r.grants[strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")]
	r.mu.Unlock()
	if known && at.repository == "" || slices.Contains(granted, at.repository+":"+needed) {
		return true
	}
	challenge := fmt.Sprintf(`Bearer realm="http://%s/token",service="registrytest"`, r.Host)
	if at.repository != "" {
		challenge += fmt.Sprintf(`,scope="repository:%s:%s"`, at.repository, scope)
	}
	w.Header().Set("WWW-Authenticate", challenge)
	refuse(w, http.StatusUnauthorized)
	return false
}

var gitLabTypes = regexp.MustCompile(`^$|^application/(zip$|vnd\.(oci|docker|cue)\.)`)

func (r *Registry) serveGitLabManifest(w http.ResponseWriter, req *http.Request, at target) {
	if req.Method != http.MethodPut {
		if hex, ok := strings.CutPrefix(at.reference, "sha256-"); ok {
			req.URL.Path = "/v2/" + at.repository + "/manifests/sha256:" + hex
		}
		r.store.ServeHTTP(w, req)
		return
	}
	var manifest v1.Manifest
	_ = json.Unmarshal(peek(req), &manifest) // the store refuses what is no manifest
	types := []string{manifest.ArtifactType, string(manifest.Config.MediaType)}
	for _, layer := range manifest.Layers {
		types = append(types, string(layer.MediaType))
	}
	for _, mediaType := range types {
		if !gitLabTypes.MatchString(mediaType) {
			refuseWith(w, http.StatusBadRequest, "MANIFEST_INVALID", "unknown media type: "+mediaType)
			return
		}
	}
	r.store.ServeHTTP(w, req)
}

// movesTag reports whether a request would give a tag that exists other content.
func (r *Registry) movesTag(req *http.Request) bool {
	if req.Method != http.MethodPut || targetOf(req).kind != "manifests" {
		return false
	}
	stored := httptest.NewRecorder()
	r.store.ServeHTTP(stored, httptest.NewRequestWithContext(req.Context(), http.MethodGet, req.URL.Path, nil))
	return stored.Code == http.StatusOK && !bytes.Equal(stored.Body.Bytes(), peek(req))
}

// peek returns a request's body, and leaves it to be read again.
func peek(req *http.Request) []byte {
	body, _ := io.ReadAll(req.Body) // a body that is cut is refused later
	req.Body = io.NopCloser(bytes.NewReader(body))
	return body
}
