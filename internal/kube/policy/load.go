package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/project/config"
)

// Admission is a cluster's ValidatingAdmissionPolicies, read from files. It is safe for concurrent use.
type Admission struct {
	// Faults are what cannot be read, or what a cluster would refuse. The rest is still in force.
	Faults []*source.Error
	// Idle is what was read and judges nothing.
	Idle []*source.Error

	settings   config.Admission
	server     *apiserver.Server
	bindings   []*binding
	namespaces map[string]*corev1.Namespace
	// others are the objects that may be parameters.
	others   []*unstructured.Unstructured
	verdicts memo.Map[digest, []Decision]
}

// loader gathers the policies and bindings, which may come in any order.
type loader struct {
	*Admission
	policies []*definition
	unbound  []*binding
	// seen has each policy's and binding's first place, and refused ones too.
	seen map[[2]string]source.Place
}

// Load reads the files that a configuration names.
func Load(settings *config.Config) *Admission {
	a := &Admission{settings: settings.Policy.Admission, server: apiserver.New(nil), namespaces: map[string]*corev1.Namespace{}}
	l := &loader{Admission: a, seen: map[[2]string]source.Place{}}
	at := fieldpath.New("policy", "admission", "paths")
	read := map[string]bool{}
	for i, path := range a.settings.Paths {
		files, err := manifests(settings.Resolve(path))
		if err != nil {
			a.fault(settings.Place(at.Index(i)), "%s cannot be read: %v", path, err)
		}
		for _, file := range files {
			if !read[file] {
				read[file] = true
				l.readFile(file)
			}
		}
	}
	l.bind()
	if len(l.seen) == 0 && len(a.Faults) == 0 {
		a.fault(settings.Place(at), "these paths hold no ValidatingAdmissionPolicy")
	}
	return a
}

func manifests(root string) ([]string, error) {
	if info, err := source.Stat(root); err != nil {
		return nil, errors.Unwrap(err) // the caller names the path
	} else if !info.IsDir() {
		return []string{root}, nil
	}
	var files []string
	err := fs.WalkDir(source.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir(), strings.HasPrefix(entry.Name(), "."), strings.HasPrefix(entry.Name(), "kustomization."):
		case slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)):
			files = append(files, filepath.Join(root, name))
		}
		return nil
	})
	return files, err
}

func (a *Admission) fault(at source.Place, format string, args ...any) {
	a.Faults = append(a.Faults, &source.Error{Place: at, Message: fmt.Sprintf(format, args...)})
}

func (a *Admission) idle(at source.Place, format string, args ...any) {
	a.Idle = append(a.Idle, &source.Error{Place: at, Message: fmt.Sprintf(format, args...)})
}

func (l *loader) readFile(file string) {
	text, err := yamlfile.ReadFile(file)
	var docs []*yamlfile.Document
	if err == nil {
		docs, err = text.Objects()
	}
	if err != nil {
		l.Faults = append(l.Faults, source.AsError(err, source.Line(file, 1)))
	}
	for _, doc := range docs {
		l.readObject(doc)
	}
}

var namePath = fieldpath.New("metadata", "name")

func (l *loader) readObject(doc *yamlfile.Document) {
	object := &unstructured.Unstructured{Object: doc.Map()}
	// What `kubectl get` adds is no part of a manifest.
	for _, field := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	kind := object.GetKind()
	name := object.GetName()
	switch group := object.GroupVersionKind().Group; {
	case kind == "ValidatingAdmissionPolicy" || kind == "ValidatingAdmissionPolicyBinding":
		if first, twice := l.seen[[2]string{kind, name}]; twice {
			l.fault(doc.Place(namePath), "the %s %q is also on line %d of %s", kind, name, first.Line, filepath.Base(first.File))
			return
		}
		l.seen[[2]string{kind, name}] = doc.Place(namePath)
		delete(object.Object, "status")
		if kind == "ValidatingAdmissionPolicy" {
			if policy := (&registration.ValidatingAdmissionPolicy{}); l.admit(doc, policy) {
				l.policies = append(l.policies, newDefinition(policy, doc))
			}
		} else if b := (&registration.ValidatingAdmissionPolicyBinding{}); l.admit(doc, b) {
			l.unbound = append(l.unbound, &binding{binding: b, doc: doc})
		}
	case group == registration.GroupName:
		l.idle(doc.Place(fieldpath.New("kind")), "a %s is not evaluated offline", kind)
	case group == "" && kind == "Namespace":
		if namespace := (&corev1.Namespace{}); l.admit(doc, namespace) {
			l.namespaces[name] = namespace
		}
	default:
		// A parameter has the server's defaults. One with no namespace stands in every namespace.
		if stored := l.server.Apply(object.Object, nil).Stored; stored != nil {
			namespace := object.GetNamespace()
			object.Object = stored.Object()
			object.SetNamespace(namespace)
		}
		l.others = append(l.others, object)
	}
}

// admit has the offline API server validate and default an object, and fills typed with it.
func (l *loader) admit(doc *yamlfile.Document, typed any) bool {
	verdict := l.server.Apply(doc.Map(), nil)
	for _, problem := range verdict.Refusals {
		l.fault(doc.Place(problem.Path), "the API server rejects this %s: %s", fieldpath.Text(doc.Value, "kind"), problem)
	}
	if verdict.Stored == nil {
		if len(verdict.Refusals) == 0 {
			l.fault(doc.Place(fieldpath.New("apiVersion")), "Kubernetes has no %s in %s", fieldpath.Text(doc.Value, "kind"), fieldpath.Text(doc.Value, "apiVersion"))
		}
		return false
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(verdict.Stored.Object(), typed); err != nil {
		l.fault(doc.Place(nil), "%v", err)
		return false
	}
	return true
}

func (l *loader) bind() {
	var names []string
	bound := map[string]bool{}
	for _, d := range l.policies {
		names = append(names, d.policy.Name)
	}
	for _, b := range l.unbound {
		name := b.binding.Spec.PolicyName
		if i := slices.Index(names, name); i >= 0 {
			b.attach(l.policies[i], l.Admission)
			l.bindings = append(l.bindings, b)
			bound[name] = true
		} else if _, refused := l.seen[[2]string{"ValidatingAdmissionPolicy", name}]; !refused {
			l.fault(b.doc.Place(fieldpath.New("spec", "policyName")), "the files hold no policy %q%s", name, suggest.DidYouMean(name, names))
		}
	}
	for _, d := range l.policies {
		if !bound[d.policy.Name] && len(l.Faults) == 0 {
			l.idle(d.doc.Place(namePath), "the policy %q has no binding, so it has no effect", d.policy.Name)
		}
	}
	slices.SortFunc(l.bindings, func(a, b *binding) int { return cmp.Compare(a.binding.Name, b.binding.Name) })
}

// Parameters lists the objects that policies may read, for their secrets to be kept.
func (a *Admission) Parameters() []any {
	bodies := make([]any, len(a.others))
	for i, object := range a.others {
		bodies[i] = object.Object
	}
	return bodies
}
