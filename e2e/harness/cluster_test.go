package harness

import (
	"strings"
	"testing"
)

func TestAMissingProgramIsNamed(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		t.Setenv("KUBEBUILDER_ASSETS", dir)
		_, err := startCluster()
		if err == nil || !strings.Contains(err.Error(), "KUBEBUILDER_ASSETS") || !strings.Contains(err.Error(), "etcd") {
			t.Errorf("assets in %q: got %v", dir, err)
		}
	}
}
