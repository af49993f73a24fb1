package contracttest

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/cuegate/cuegate/component"
)

// recorder is a test whose failures are kept.
type recorder struct {
	testing.TB
	failures []string
	cleanups []func()
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	goruntime.Goexit()
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

// failsWith runs a test, and expects one failure for each text.
func failsWith(t *testing.T, test func(testing.TB), texts ...string) {
	t.Helper()
	r, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(r)
	}()
	<-done
	for _, cleanup := range r.cleanups {
		cleanup()
	}
	if !slices.EqualFunc(r.failures, texts, strings.Contains) {
		t.Errorf("failures: %q, want %q", r.failures, texts)
	}
}

func full(t *testing.T) *component.Contract {
	t.Helper()
	c, err := component.Load("../testdata/valid/full.yaml")
	must(t, err)
	return c
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func custom(version, kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.io/" + version, "kind": kind, "metadata": map[string]any{"name": "a", "namespace": "default"},
	}}
}

type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Status            struct {
		Phase string `json:"phase,omitempty"`
	} `json:"status"`
}

func (w *Widget) DeepCopyObject() runtime.Object {
	out := *w
	w.DeepCopyInto(&out.ObjectMeta)
	return &out
}

func TestHoldsTheDeclaredObjectsAndKeys(t *testing.T) {
	given := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ops", Name: "credentials"}, StringData: map[string]string{"URL": "u"}}
	env := New(t, full(t), InNamespace("ops"), WithObjects(given))
	var secret corev1.Secret
	must(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: "ops", Name: "credentials"}, &secret))
	if want := map[string][]byte{"URL": []byte("u"), "TOKEN": []byte(defaultValue)}; !reflect.DeepEqual(secret.Data, want) || given.Data != nil {
		t.Errorf("the Secret holds %q, and the given one %q", secret.Data, given.Data)
	}
	var settings corev1.ConfigMap
	must(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: "ops", Name: "settings"}, &settings))
	if want := map[string]string{"region": defaultValue}; !reflect.DeepEqual(settings.Data, want) {
		t.Errorf("the ConfigMap holds %q", settings.Data)
	}
	must(t, env.Client.Get(t.Context(), client.ObjectKey{Namespace: "kube-system", Name: "registry-ca"}, &secret))
	if err := env.Client.Get(t.Context(), client.ObjectKey{Namespace: "ops", Name: "registry-ca"}, &secret); !apierrors.IsNotFound(err) {
		t.Errorf("an undeclared Secret: %v", err)
	}
}

func TestServesTheDeclaredKinds(t *testing.T) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(schema.GroupVersion{Group: "example.io", Version: "v1"}, &Widget{})
	widget := &Widget{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "a"}}
	env := New(t, full(t), WithScheme(scheme), WithObjects(widget), WithBuilder(func(b *fake.ClientBuilder) {
		b.WithIndex(&corev1.Secret{}, "name", func(o client.Object) []string { return []string{o.GetName()} })
	}))
	must(t, env.Client.Get(t.Context(), client.ObjectKeyFromObject(widget), widget))
	widget.Status.Phase = "Ready"
	must(t, env.Client.Status().Update(t.Context(), widget))
	must(t, env.Client.Create(t.Context(), custom("v7", "Gadget")))
	var secrets corev1.SecretList
	if must(t, env.Client.List(t.Context(), &secrets, client.MatchingFields{"name": "credentials"})); len(secrets.Items) != 1 {
		t.Errorf("the index found %d Secrets", len(secrets.Items))
	}

	_, err := env.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: "example.io", Kind: "Widget"})
	must(t, err)
	if _, err := env.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: "example.io", Kind: "Sprocket"}); !meta.IsNoMatchError(err) {
		t.Errorf("asking for an optional kind: %v", err)
	}
}

func TestEveryCallForAnotherKindFails(t *testing.T) {
	ctx, o := t.Context(), custom("v1", "Sprocket")
	list := &unstructured.UnstructuredList{Object: custom("v1", "SprocketList").Object}
	applied := client.ApplyConfigurationFromUnstructured(o)
	for name, call := range map[string]func(client.WithWatch) error{
		"get":           func(c client.WithWatch) error { return c.Get(ctx, client.ObjectKeyFromObject(o), o) },
		"list":          func(c client.WithWatch) error { return c.List(ctx, list) },
		"watch":         func(c client.WithWatch) error { _, err := c.Watch(ctx, list); return err },
		"create":        func(c client.WithWatch) error { return c.Create(ctx, o) },
		"update":        func(c client.WithWatch) error { return c.Update(ctx, o) },
		"patch":         func(c client.WithWatch) error { return c.Patch(ctx, o, client.Merge) },
		"apply":         func(c client.WithWatch) error { return c.Apply(ctx, applied) },
		"delete":        func(c client.WithWatch) error { return c.Delete(ctx, o) },
		"delete all":    func(c client.WithWatch) error { return c.DeleteAllOf(ctx, o) },
		"get scale":     func(c client.WithWatch) error { return c.SubResource("scale").Get(ctx, o, o) },
		"create status": func(c client.WithWatch) error { return c.Status().Create(ctx, o, o) },
		"update status": func(c client.WithWatch) error { return c.Status().Update(ctx, o) },
		"patch status":  func(c client.WithWatch) error { return c.Status().Patch(ctx, o, client.Merge) },
		"apply status":  func(c client.WithWatch) error { return c.Status().Apply(ctx, applied) },
	} {
		failsWith(t, func(tb testing.TB) {
			if err := call(New(tb, full(t)).Client); !meta.IsNoMatchError(err) || !strings.Contains(err.Error(), "no matches for kind") {
				t.Errorf("%s: %v", name, err)
			}
		}, "outside the contract: example.io Sprocket is used, but requires.crds does not declare it")
	}
}

func TestAnotherVersionFails(t *testing.T) {
	failsWith(t, func(tb testing.TB) {
		_ = New(tb, full(t)).Client.Create(t.Context(), custom("v1beta1", "Widget"))
	}, "example.io Widget is used at v1beta1, but requires.crds declares it at v1")
}

func TestOptionsCannotWidenTheContract(t *testing.T) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "credentials"}, Data: map[string][]byte{"EXTRA": nil}}
	for text, option := range map[string]Option{
		"is given the key EXTRA":          WithObjects(secret),
		`no matches for kind "Sprocket"`:  WithObjects(custom("v1", "Sprocket")),
		"OTHER is given a value":          WithEnvValue("OTHER", "x"),
		`no entry with the name or image`: WithContainer("manger"),
	} {
		failsWith(t, func(tb testing.TB) { New(tb, full(t), option) }, text)
	}
}

func TestSetsVariablesForOneTest(t *testing.T) {
	t.Setenv("SERVICE_TOKEN", "before")
	t.Run("inside", func(t *testing.T) {
		New(t, full(t), WithContainer("manager"), WithEnvValue("WATCH_NAMESPACE", "ops"))
		if got := os.Getenv("WATCH_NAMESPACE") + " " + os.Getenv("SERVICE_TOKEN"); got != "ops contract-test" {
			t.Errorf("got %q", got)
		}
	})
	if got := os.Getenv("SERVICE_TOKEN"); got != "before" {
		t.Errorf("afterwards it is %q", got)
	}
}

func TestFlags(t *testing.T) {
	set := flag.NewFlagSet("manager", flag.ContinueOnError)
	set.String("namespace", "", "")
	set.Bool("leader-elect", false, "")
	Flags(t, full(t), "manager", StdFlagNames(set))
	Flags(t, full(t), "registry.example/platform/*", []string{"--leader-elect", "--namespace"})
	Flags(t, full(t), "", nil)

	failsWith(t, func(tb testing.TB) { Flags(tb, full(t), "manager", []string{"new"}) },
		"args.required has the flag --namespace", "args.accepted has the flag --leader-elect", "registers the flag new")

	open := &component.Contract{}
	open.Requires.Containers = []component.Container{{Name: "a", Args: component.Args{Required: []string{"--a"}}}, {Name: "b"}}
	Flags(t, open, "a", []string{"a", "anything"})
	failsWith(t, func(tb testing.TB) { Flags(tb, open, "b", nil) }, "has no args")
}
