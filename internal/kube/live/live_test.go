package live

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConnectSaysWhatIsWrong(t *testing.T) {
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer refusing.Close()
	for text, want := range map[string]string{
		"":   "needs a kubeconfig",
		"[}": "read the kubeconfig",
		"{current-context: a, contexts: [{name: a, context: {cluster: gone}}]}":                                                                "read the kubeconfig",
		"{current-context: a, contexts: [{name: a, context: {cluster: c}}], clusters: [{name: c, cluster: {server: '" + refusing.URL + "'}}]}": `reach the cluster of context "a"`,
	} {
		file := filepath.Join(t.TempDir(), "config")
		if text != "" {
			text = "---\n" + text
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("KUBECONFIG", file)
		if _, err := Connect(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestParsePath(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "<nil>": "", "spec.ports[1].name": "spec.ports[1].name", "metadata.labels[a.b/c]": `metadata.labels["a.b/c"]`,
	} {
		if got := parsePath(text).String(); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
