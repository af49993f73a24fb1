package rules_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// The examples of the live rules ask this stand-in for a cluster. The tests in e2e ask a real one.
// It has every namespace and no other object, and two admission policies on Services.

var served = map[schema.GroupVersion][]metav1.APIResource{
	{Version: "v1"}: {
		{Name: "configmaps", Kind: "ConfigMap", Namespaced: true},
		{Name: "services", Kind: "Service", Namespaced: true},
	},
	{Group: "apps", Version: "v1"}:                 {{Name: "deployments", Kind: "Deployment", Namespaced: true}},
	{Group: "apiextensions.k8s.io", Version: "v1"}: {{Name: "customresourcedefinitions", Kind: "CustomResourceDefinition"}},
	{Group: "cert-manager.io", Version: "v1"}:      {{Name: "clusterissuers", Kind: "ClusterIssuer"}},
}

// startCluster serves the cluster on loopback, and makes it that of the kubeconfig.
func startCluster() (stop func(), err error) {
	dir, err := os.MkdirTemp("", "kubeconfig")
	if err != nil {
		return nil, err
	}
	server := httptest.NewServer(clusterHandler())
	stop = func() {
		server.Close()
		_ = os.RemoveAll(dir) // it is temporary
	}
	const kubeconfig = "---\n{current-context: a, contexts: [{name: a, context: {cluster: a}}], clusters: [{name: a, cluster: {server: %q}}]}"
	file := filepath.Join(dir, "config")
	return stop, errors.Join(os.WriteFile(file, fmt.Appendf(nil, kubeconfig, server.URL), 0o600), os.Setenv("KUBECONFIG", file))
}

func clusterHandler() http.Handler {
	mux := http.NewServeMux()
	get := func(path string, body any) {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, body) })
	}
	var groups metav1.APIGroupList
	for version, resources := range served {
		list := metav1.APIResourceList{GroupVersion: version.String(), APIResources: resources}
		if version.Group == "" {
			get("/api/v1", list)
			continue
		}
		get("/apis/"+version.String(), list)
		versions := []metav1.GroupVersionForDiscovery{{GroupVersion: version.String(), Version: version.Version}}
		groups.Groups = append(groups.Groups, metav1.APIGroup{Name: version.Group, Versions: versions})
	}
	get("/apis", groups)
	get("/api/v1/namespaces/{name}", metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"})
	mux.HandleFunc("GET /", http.NotFound)
	mux.HandleFunc("PATCH /", dryRun)
	return mux
}

func dryRun(w http.ResponseWriter, r *http.Request) {
	var object map[string]any
	if err := json.NewDecoder(r.Body).Decode(&object); err != nil || r.URL.Query().Get("dryRun") != metav1.DryRunAll {
		http.Error(w, "expected the dry run of an object", http.StatusInternalServerError)
		return
	}
	switch fieldpath.Text(object, "spec", "type") {
	case "NodePort":
		denial := errors.New("ValidatingAdmissionPolicy 'services' with binding 'services' denied request: node ports are not allowed")
		status := apierrors.NewForbidden(schema.GroupResource{Resource: "services"}, fieldpath.Text(object, "metadata", "name"), denial).Status()
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		answer(w, http.StatusForbidden, status)
		return
	case "LoadBalancer":
		w.Header().Set("Warning", `299 - "Validation failed for ValidatingAdmissionPolicy 'cost' with binding 'cost': use the shared gateway"`)
	}
	answer(w, http.StatusOK, object)
}

func answer(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // the client reports a broken answer
}
