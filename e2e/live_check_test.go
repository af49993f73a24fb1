package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/lint"
)

// liveModule marks each line on which --live adds a finding with its rule and severity.
const liveModule = `package app

#API: {
	group:   "live.example.org"
	version: "v1"
	kind:    "App"
	plural:  "apps"
}
#Spec: {}

#Kinds: gadget: {
	group:   "live.example.org"
	kind:    "Gadget"
	plural:  "gadgets"
	version: "v1"
	servedVersions: ["v1", "v2"] // live/kinds error
}
#Kinds: absent: {group: "absent.example.org", kind: "Absent", plural: "absents", version: "v1"} // live/kinds error
#Kinds: later: {group: "absent.example.org", kind: "Later", plural: "laters", version: "v1", installedBy: ["fine"]}

#Requires: crds: [
	{group: "live.example.org", kind: "Gadget"},
	{group: "live.example.org", kind: "Gadget", version: "v2"}, // live/requires error
]
#Requires: secrets: [
	{name: "present", keys: ["a"]},
	{name: "present", keys: ["b"]}, // live/requires error
	{name: "absent"}, // live/requires error
	{name: "chosen-*"}, // live/requires notice
]

_config: {apiVersion: "v1", kind: "ConfigMap", data: a: "b"}
_secret: {apiVersion: "v1", kind: "Secret", stringData: a: "hunter2"}

out: input: spec: #Spec
out: resources: {
	[_]: ready: "Ready"
	fine: object: _config & {metadata: name: "fine"}
	refused: object: _config & {metadata: labels: "live-test": "refuse"} // live/refused error
	secret: object: _secret & {metadata: labels: "live-test": "refuse"} // live/refused error
	warned: object: _config & {metadata: labels: "live-test": "warn"} // live/warning warning
	later: object: {apiVersion: "absent.example.org/v1", kind: "Later"} // live/unchecked notice
	gadget: object: {
		apiVersion: "live.example.org/v1"
		kind:       "Gadget"
		spec: size: 6 // live/refused error
	}
}
`

func TestCheckLive(t *testing.T) {
	cluster, namespace := liveCluster(t)
	cluster.Apply(t, "{apiVersion: v1, kind: Secret, metadata: {name: present, namespace: "+namespace+"}, stringData: {a: b}}")
	dir := t.TempDir()
	write := func(module string) {
		t.Helper()
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
		if err := txtar.Write(&txtar.Archive{Files: []txtar.File{
			{Name: "cue.mod/module.cue", Data: []byte("module: \"example.com/app@v0\"\nlanguage: version: \"v0.16.0\"\n")},
			{Name: "app.cue", Data: []byte(module)},
			{Name: ".cuegate.yaml", Data: []byte("rules: {module/format: off}\n")},
			{Name: "tests/basic.txtar", Data: []byte("-- xr.yaml --\n{metadata: {name: demo, namespace: " + namespace + "}, spec: {}}\n-- want.cue --\nresources: fine: ready: \"Ready\"\n")},
		}}, dir); err != nil {
			t.Fatal(err)
		}
	}
	cuegate := func(code int, args ...string) string {
		t.Helper()
		cmd := exec.Command(harness.Cuegate(t), args...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		cmd.Env = []string{"CUE_REGISTRY=none", "HOME=" + t.TempDir(), "KUBECONFIG=" + cluster.Kubeconfig}
		out, _ := cmd.Output()
		if cmd.ProcessState.ExitCode() != code {
			t.Fatalf("cuegate %s: %s, want %d\n%s", args, cmd.ProcessState, code, out)
		}
		return string(out)
	}
	liveFindings := func() (found []string) {
		t.Helper()
		out := cuegate(1, "check", "--live", "--format=json")
		var report lint.Report
		if err := json.Unmarshal([]byte(out), &report); err != nil || regexp.MustCompile("hunter2|aHVudGVy").MatchString(out) {
			t.Fatalf("%v in\n%s", err, out)
		}
		for _, f := range report.Findings {
			if strings.HasPrefix(f.Rule, "live/") {
				found = append(found, fmt.Sprint(f.Line, " ", f.Rule, " ", f.Severity))
			}
		}
		return slices.Sorted(slices.Values(found))
	}

	write(liveModule)
	if out := cuegate(0, "check"); strings.Contains(out, "[live/") {
		t.Errorf("without --live the cluster was asked:\n%s", out)
	}
	var want []string
	for i, line := range strings.Split(liveModule, "\n") {
		if _, mark, ok := strings.Cut(line, " // "); ok {
			want = append(want, fmt.Sprint(i+1, " ", mark))
		}
	}
	if got := liveFindings(); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	for _, stored := range [][4]string{{"v1", "ConfigMap", namespace, "fine"}, {"apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "apps.live.example.org"}} {
		if _, err := cluster.Get(t.Context(), stored[0], stored[1], stored[2], stored[3]); !apierrors.IsNotFound(err) {
			t.Errorf("%v was stored: %v", stored, err)
		}
	}

	// With the cluster's CRD saved, its refusal needs no cluster. Two declared kinds have none.
	cuegate(1, "crds", "pull", "--cluster")
	if _, err := os.Stat(filepath.Join(dir, "crds", "gadgets.live.example.org.yaml")); err != nil {
		t.Error(err)
	}
	if out := cuegate(1, "check"); !strings.Contains(out, "less than or equal to 5") {
		t.Errorf("the saved CRD has no say:\n%s", out)
	}

	// The cluster has a Gadget already, of this group, in v1, and namespaced.
	for api, want := range map[string]string{
		`"v1", "Gadget", "others"`:  "6 live/refused error",
		`"v2", "Gadget", "gadgets"`: "5 live/refused error",
	} {
		names := strings.Split(api, ", ")
		write(strings.NewReplacer("\tversion: \"v1\"\n\tkind:    \"App\"", "\tversion: "+names[0]+"\n\tkind:    "+names[1], `"apps"`, names[2]).Replace(liveModule))
		if got := liveFindings(); !slices.Contains(got, want) {
			t.Errorf("with #API %s: got %q, want %q", api, got, want)
		}
	}
}
