// Package harness starts the real programs that the end-to-end tests run against, on loopback.
package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the root of the repository, which holds the folder e2e.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "e2e", "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the tests must run inside the repository")
	return ""
}

// Cuegate returns the path of the built command.
func Cuegate(t testing.TB) string {
	t.Helper()
	return Binary(t, "cuegate")
}

// Binary returns the path of a program in the repository's bin folder.
func Binary(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(Root(t), "bin", name))
	if err != nil {
		t.Fatalf("bin/%s is missing; `make e2e` builds it: %v", name, err)
	}
	return path
}

// Asset returns the path of one of Kubernetes' programs, such as kubectl, in KUBEBUILDER_ASSETS.
func Asset(t testing.TB, name string) string {
	t.Helper()
	path, err := asset(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func asset(name string) (string, error) {
	dir := os.Getenv("KUBEBUILDER_ASSETS")
	if dir == "" {
		return "", fmt.Errorf("set KUBEBUILDER_ASSETS to a folder that holds %s", name)
	}
	path, err := exec.LookPath(filepath.Join(dir, name))
	if err != nil {
		return "", fmt.Errorf("KUBEBUILDER_ASSETS must hold %s: %w", name, err)
	}
	return path, nil
}
