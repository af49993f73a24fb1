package component

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestLoadReadsEveryField(t *testing.T) {
	want := &Contract{Requires: Requires{
		CRDs:       []CRD{{"example.io", "Widget", "v1"}, {"example.io", "Gadget", ""}},
		Secrets:    []Object{{"credentials", "", []string{"URL", "TOKEN"}}, {"registry-ca", "kube-system", nil}},
		ConfigMaps: []Object{{"settings", "", []string{"region"}}},
		Containers: []Container{
			{"manager", "registry.example/platform/*", []string{"WATCH_NAMESPACE", "SERVICE_TOKEN"}, Args{[]string{"--namespace"}, []string{"-namespace", "--leader-elect"}}},
			{Args: Args{Accepted: []string{}}},
		},
	}}
	data, err := os.ReadFile("testdata/valid/full.yaml")
	if err != nil {
		t.Fatal(err)
	}
	fromWindows := append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
	for _, data := range [][]byte{data, fromWindows} {
		if got, err := parse(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestLoadIsStrict(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*valid/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		_, err := Load(path)
		if invalid := strings.Contains(path, "invalid"); invalid != (err != nil) || invalid && !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := parse([]byte("requires: {}\n#" + strings.Repeat("x", maxSize))); err == nil {
		t.Error("an oversized contract was read")
	}
}

func TestModuleStaysLight(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	requirements, err := os.ReadFile("go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"cuelang.org/", "k8s.io/kubernetes", "github.com/cuegate/cuegate/internal", "github.com/cuegate/cuegate v"} {
		if bytes.Contains(packages, []byte(heavy)) || bytes.Contains(requirements, []byte(heavy)) {
			t.Errorf("the module depends on %s", heavy)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("requires: {crds: [{group: a, kind: B}], containers: [{args: {required: [--a]}}]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := parse(data); (c == nil) == (err == nil) {
			t.Errorf("got %v, %v", c, err)
		}
	})
}
