package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/cuegate/cuegate/e2e/harness"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/testing/registrytest"
	"github.com/cuegate/cuegate/internal/testing/testtree"
	"github.com/cuegate/cuegate/lint"
)

// story is a module with a fault that shows after the first apply. Its twin is the same module
// with _faulty set to false.
type story struct {
	rule, scope, spec, resources string
	// first is the spec of the XR that is created.
	first string
	// play goes on from there, and returns once it has seen the harm, or for the twin its absence.
	play func(s *stage)
}

const storyModule = `package app

import (
	"encoding/base64"
)

#API: {group: %q, version: "v1", kind: "Story", plural: "stories", scope: %q, maxNameLength: 40}
#Spec: {note?: string, %s}
out: input: {spec: #Spec, metadata: {name: string, namespace?: string}, observedResources: [string]: {...}}

_faulty: %t
_name:   out.input.metadata.name
_spec:   out.input.spec
_seen:   out.input.observedResources
_text:   base64.Encode(null, "text")
_pod: containers: [{name: "main", image: "app:1", resources: requests: cpu: "1"}]

out: resources: [string]: ready: "Ready"
out: resources: anchor: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "\(_name)-anchor", data: note: *_spec.note | ""}
out: resources: {
%s
}
`

var stories = []story{
	{
		rule: "lifecycle/edit-refused", spec: `track: *"blue" | "green"`, first: `{}`,
		resources: `it: object: {apiVersion: "apps/v1", kind: "Deployment", metadata: name: _name, spec: {
			selector: matchLabels: {app: _name, if _faulty {track: _spec.track}}
			template: {metadata: labels: {app: _name, track: _spec.track}, spec: _pod}
		}}`,
		play: func(s *stage) {
			s.AwaitReady(s.t, s.xr)
			s.expectSynced(s.edit(`track: green`), !s.faulty)
			track := fieldpath.Text(s.get("apps/v1", "Deployment", "demo").Object, "spec", "template", "metadata", "labels", "track")
			s.expectHarm(track == "blue", "the pods are on track "+track)
		},
	},
	{
		rule: "lifecycle/positional-key", spec: `volumes: [...=~"^[a-z]{1,9}$"]`, first: `{volumes: [home, scratch]}`,
		resources: `for i, v in _spec.volumes {
			([if _faulty {"disk-\(i)"}, "disk-\(v)"][0]): object: {
				apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: name: "\(_name)-\(v)"
				spec: {accessModes: ["ReadWriteOnce"], resources: requests: storage: "1Gi"}
			}
		}`,
		play: func(s *stage) {
			s.AwaitReady(s.t, s.xr)
			s.edit(`volumes: [scratch]`)
			isDeleted := func(name string) bool {
				claim := s.get("v1", "PersistentVolumeClaim", name)
				return claim == nil || claim.GetDeletionTimestamp() != nil
			}
			s.expectHarm(isDeleted("demo-scratch"), "the claim of scratch is deleted")
			s.expectHarm(!isDeleted("demo-home"), "the claim of home is kept")
		},
	},
	{
		rule: "lifecycle/stale-key", spec: `legacy: *true | bool`, first: `{}`,
		resources: `it: object: {apiVersion: "v1", kind: "Secret", metadata: name: _name
			([if _faulty {"stringData"}, "data"][0]): {KEPT: _text, if _spec.legacy {OLD: _text}}
		}`,
		play: func(s *stage) {
			s.AwaitReady(s.t, s.xr)
			s.edit(`legacy: false`)
			s.expectHarm(fieldpath.Text(s.get("v1", "Secret", "demo").Object, "data", "OLD") != "", "the key OLD is still there")
		},
	},
	{
		rule: "lifecycle/shared-object", first: `{}`,
		resources: `it: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: [if _faulty {"settings"}, _name][0]}`,
		play: func(s *stage) {
			s.AwaitReady(s.t, s.xr)
			s.expectSynced(s.apply("second", `{}`), !s.faulty)
		},
	},
	{
		// With the uid copied too, Crossplane fails earlier, on its own record of the object.
		rule: "lifecycle/copied-back", first: `{}`,
		resources: `it: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: _name}
			if _seen.it != _|_ if _faulty {it: object: metadata: {for k, v in _seen.it.metadata if k == "labels" || k == "managedFields" {(k): v}}}
			if _seen.it != _|_ if !_faulty {it: object: metadata: labels: _seen.it.metadata.labels}`,
		play: func(s *stage) {
			s.await("v1", "ConfigMap", "demo", func(*unstructured.Unstructured) bool { return true })
			if !s.faulty {
				s.xr = s.edit("")
			}
			s.expectSynced(s.xr, !s.faulty)
		},
	},
	{
		rule: "lifecycle/cycle", first: `{}`,
		resources: `if !_faulty || _seen.it == _|_ {it: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: _name}}`,
		play:      func(s *stage) { s.expectChurn("v1", "ConfigMap", nil, "metadata", "uid") },
	},
	{
		rule: "lifecycle/never-settles", first: `{}`,
		resources: `it: object: {apiVersion: "v1", kind: "ConfigMap", metadata: name: _name}
			it: object: data: version: *_seen.it.metadata[[if _faulty {"resourceVersion"}, "uid"][0]] | "0"`,
		play: func(s *stage) { s.expectChurn("v1", "ConfigMap", nil, "data", "version") },
	},
	{
		// An autoscaler raises a count to its minimum without any metrics.
		rule: "controller/replicas", first: `{}`,
		resources: `it: object: {apiVersion: "apps/v1", kind: "Deployment", metadata: name: _name, spec: {
			if _faulty {replicas: 1}
			selector: matchLabels: app: _name
			template: {metadata: labels: app: _name, spec: _pod}
		}}
		scaler: object: {apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", spec: {
			scaleTargetRef: {apiVersion: "apps/v1", kind: "Deployment", name: _name}, minReplicas: 3, maxReplicas: 5
		}}`,
		play: func(s *stage) {
			isScaled := func(o *unstructured.Unstructured) bool {
				return fieldpath.Root(o.Object).Get("spec", "replicas").Int(0) == 3
			}
			s.expectChurn("apps/v1", "Deployment", isScaled, "spec", "replicas")
		},
	},
	{
		// A Job of no completions finishes without a node.
		rule: "controller/job-reruns", first: `{}`,
		resources: `it: object: {apiVersion: "batch/v1", kind: "Job", metadata: name: _name, spec: {
			if _faulty {ttlSecondsAfterFinished: 0}
			completions: 0
			template: spec: {_pod, restartPolicy: "Never"}
		}}`,
		play: func(s *stage) {
			isComplete := func(o *unstructured.Unstructured) bool { return harness.HasCondition(o, "Complete", "True", "") == nil }
			s.expectChurn("batch/v1", "Job", isComplete, "metadata", "uid")
		},
	},
	{
		rule: "controller/aggregated-rules", scope: "Cluster", first: `{}`,
		resources: `anchor: object: metadata: namespace: "default"
		[=~"^(it|part)$"]: object: {apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole"}
		part: object: {metadata: labels: to: _name, rules: [{apiGroups: [""], resources: ["pods"], verbs: ["get"]}]}
		it: object: {metadata: name: _name, aggregationRule: clusterRoleSelectors: [{matchLabels: to: _name}], if _faulty {rules: []}}`,
		play: func(s *stage) {
			hasRules := func(o *unstructured.Unstructured) bool { return len(fieldpath.Root(o.Object).Items("rules")) > 0 }
			s.expectChurn("rbac.authorization.k8s.io/v1", "ClusterRole", hasRules, "rules")
		},
	},
}

// TestStoriesOnCrossplane checks each story offline, and then plays it on the real programs.
func TestStoriesOnCrossplane(t *testing.T) {
	x := functionCluster{harness.StartCrossplane(t), registrytest.New(t, registrytest.Options{})}
	x.StartControllers(t, "garbage-collector-controller", "horizontal-pod-autoscaler-controller", "job-controller",
		"ttl-after-finished-controller", "clusterrole-aggregation-controller")
	cmd := exec.Command(harness.Binary(t, "cuegate-function"))
	cmd.Env = []string{"CUE_REGISTRY=" + x.registry.CUERegistry()}
	x.AddFunction(t, "cuegate", x.StartFunction(t, cmd))

	// A story mostly waits for controllers, so more run at once than t.Parallel would allow.
	var running errgroup.Group
	running.SetLimit(5)
	for _, story := range stories {
		for _, faulty := range []bool{true, false} {
			running.Go(func() error {
				name := fmt.Sprint(path.Base(story.rule), "-", faulty)
				t.Run(name, func(t *testing.T) { story.run(t, x, name, faulty) })
				return nil
			})
		}
	}
	_ = running.Wait() // each story reports to its own test
}

func (story story) run(t *testing.T, x functionCluster, name string, faulty bool) {
	s := &stage{functionCluster: x, t: t, faulty: faulty, apiVersion: name + ".example.com/v1", name: name}
	if story.scope == "" {
		s.namespace = x.Namespace(t)
		s.name = "demo"
	}
	s.install(story, name)
	s.xr = s.apply(s.name, story.first)
	story.play(s)
}

// stage is one story, or its twin, in the cluster.
type stage struct {
	functionCluster
	t                           *testing.T
	faulty                      bool
	apiVersion, namespace, name string
	xr                          *unstructured.Unstructured
}

// install checks what cuegate predicts for the module, and makes it an API of the cluster.
func (s *stage) install(story story, name string) {
	dir := testtree.New(s.t, map[string]string{
		"cue.mod/module.cue": fmt.Sprintf("module: \"example.com/%s@v0\"\nlanguage: version: \"v0.16.0\"\nsource: kind: \"self\"\n", name),
		"app.cue":            fmt.Sprintf(storyModule, name+".example.com", cmp.Or(story.scope, "Namespaced"), story.spec, s.faulty, story.resources),
		"tests/basic.txtar":  "-- xr.yaml --\nmetadata: {name: demo, namespace: default}\nspec: " + story.first + "\n-- want.cue --\nresources: anchor: _\n",
	})
	cuegate := func(args ...string) []byte {
		cmd := exec.Command(harness.Cuegate(s.t), args...)
		cmd.Dir, cmd.Env = dir, []string{"CUE_REGISTRY=none", "HOME=" + s.t.TempDir()}
		out, _ := cmd.Output() // the layout of these modules is a finding
		return out
	}
	var report lint.Report
	if err := json.Unmarshal(cuegate("check", "--format", "json"), &report); err != nil {
		s.t.Fatal(err)
	}
	var predicted []string
	for _, f := range report.Findings {
		if strings.HasPrefix(f.Rule, "lifecycle/") || strings.HasPrefix(f.Rule, "controller/") {
			predicted = append(predicted, f.Rule)
		}
	}
	if s.faulty && !slices.Equal(predicted, []string{story.rule}) || !s.faulty && len(predicted) > 0 {
		s.t.Fatalf("cuegate predicts %v: %+v", predicted, report.Findings)
	}
	s.Apply(s.t, string(cuegate("generate")))
	s.compose(s.t, s.apiVersion, "Story", s.registry.PushModule(s.t, dir, "v0.1.0"))
}

// apply creates or edits an XR. It is paused when the test ends, so that a fight does not slow the next story.
func (s *stage) apply(name, spec string) *unstructured.Unstructured {
	xr := s.Apply(s.t, fmt.Sprintf(`{apiVersion: %s, kind: Story, metadata: {name: %s, namespace: %q}, spec: %s}`, s.apiVersion, name, s.namespace, spec))[0]
	s.t.Cleanup(func() {
		resource, err := s.Resource(s.apiVersion, "Story", s.namespace)
		if err == nil {
			pause := []byte(`{"metadata": {"annotations": {"crossplane.io/paused": "true"}}}`)
			_, err = resource.Patch(context.Background(), name, types.MergePatchType, pause, metav1.PatchOptions{})
		}
		if err != nil {
			s.t.Error(err)
		}
	})
	return xr
}

// edit gives the XR other fields, and returns once a whole reconcile has had them. The XR's conditions
// do not show that: Crossplane may stamp them with a newer generation than the one that it rendered.
func (s *stage) edit(fields string) (xr *unstructured.Unstructured) {
	for _, note := range []string{"first", "second"} {
		xr = s.apply(s.name, fmt.Sprintf(`{note: %s, %s}`, note, fields))
		s.await("v1", "ConfigMap", s.name+"-anchor", func(anchor *unstructured.Unstructured) bool {
			return fieldpath.Text(anchor.Object, "data", "note") == note
		})
	}
	return xr
}

// get returns an object, or nil if there is none.
func (s *stage) get(apiVersion, kind, name string) *unstructured.Unstructured {
	object, err := s.Get(s.t.Context(), apiVersion, kind, s.namespace, name)
	if err != nil && !apierrors.IsNotFound(err) {
		s.t.Fatal(err)
	}
	return object
}

func (s *stage) await(apiVersion, kind, name string, holds func(*unstructured.Unstructured) bool) {
	harness.Eventually(s.t, kind+" "+name, func() error {
		if object := s.get(apiVersion, kind, name); object == nil || !holds(object) {
			return errors.New("it is missing, or its controller has not acted")
		}
		return nil
	})
}

func (s *stage) expectHarm(seen bool, harm string) {
	s.t.Helper()
	if seen != s.faulty {
		s.t.Errorf("%s: %t", harm, seen)
	}
}

// expectSynced waits for the XR to be synced, or for the API server to reject one of its objects.
func (s *stage) expectSynced(xr *unstructured.Unstructured, synced bool) {
	if synced {
		s.AwaitReady(s.t, xr)
		return
	}
	s.Await(s.t, xr, func(current *unstructured.Unstructured) error {
		return cmp.Or(harness.HasCondition(current, "Synced", "False", ""), namesResource(current))
	})
}

var resourceIt = regexp.MustCompile(`Unsynced resources: it\b|resource "it"`)

func namesResource(xr *unstructured.Unstructured) error {
	if conditions := fmt.Sprint(xr.Object["status"]); !resourceIt.MatchString(conditions) {
		return fmt.Errorf("the XR fails for another reason: %s", conditions)
	}
	return nil
}

// expectChurn follows one field of the XR's object. With the fault it changes again and again. The
// twin's changes at most once: it stays as it is, after its controller has acted, through two more reconciles.
func (s *stage) expectChurn(apiVersion, kind string, acted func(*unstructured.Unstructured) bool, field ...string) {
	resource, err := s.Resource(apiVersion, kind, s.namespace)
	if err != nil {
		s.t.Fatal(err)
	}
	// From the XR's own creation on, no event is missed.
	watcher, err := resource.Watch(s.t.Context(), metav1.ListOptions{FieldSelector: "metadata.name=" + s.name, ResourceVersion: s.xr.GetResourceVersion()})
	if err != nil {
		s.t.Fatal(err)
	}
	defer watcher.Stop()
	var values []string
	lastVersion := ""
	drain := func() {
		for {
			select {
			case event, open := <-watcher.ResultChan():
				object, isObject := event.Object.(*unstructured.Unstructured)
				if !open || !isObject {
					s.t.Fatalf("the watch ended: %v", event)
				}
				lastVersion = object.GetResourceVersion()
				values = slices.Compact(append(values, fmt.Sprint(fieldpath.Root(object.Object).Get(field...).Value)))
			case <-time.After(50 * time.Millisecond):
				return
			}
			if len(values) >= churn {
				return
			}
		}
	}
	if s.faulty {
		harness.Eventually(s.t, "the field to change over and over", func() error {
			if drain(); len(values) < churn {
				return fmt.Errorf("it has been %v", values)
			}
			return nil
		})
		return
	}
	s.await(apiVersion, kind, s.name, func(o *unstructured.Unstructured) bool { return acted == nil || acted(o) })
	s.AwaitReady(s.t, s.edit(""))
	harness.Eventually(s.t, "the watch to catch up", func() error {
		if drain(); lastVersion != s.get(apiVersion, kind, s.name).GetResourceVersion() {
			return errors.New("there are more events")
		}
		return nil
	})
	if len(values) > 2 {
		s.t.Errorf("the twin's field has been %v", values)
	}
}

// churn is how many values in a row show that a field does not come to rest.
const churn = 4
