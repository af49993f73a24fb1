package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/testing/manualtest"
)

// These companions use the snippets that need a cluster, a fixed port or another program.
func TestTheManualsSnippets(t *testing.T) {
	x := harness.StartCrossplane(t)
	path := filepath.Dir(harness.Cuegate(t)) + ":" + filepath.Dir(harness.Asset(t, "kubectl")) + ":" + os.Getenv("PATH")
	env := []string{"PATH=" + path, "KUBECONFIG=" + x.Kubeconfig}
	// A session has a home of its own, and must still build with the user's Go settings and caches.
	settings, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	env = append(env, "XDG_CONFIG_HOME="+settings)
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "CGO_ENABLED"} {
		env = append(env, name+"="+goEnv(t, name))
	}
	manual := manualtest.Read(t, harness.Root(t))
	for _, companion := range manual.Documents(t, "e2e/testdata/manual/*.md") {
		t.Run(companion.Name(), func(t *testing.T) { manual.Run(t, companion, env...) })
	}
}
