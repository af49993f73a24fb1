package apply

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/warning"
	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Strategy is a kind's registry strategy.
type Strategy interface {
	rest.RESTCreateStrategy
	rest.RESTUpdateStrategy
}

// Config describes one served version of one kind.
type Config struct {
	Kind     runtimeschema.GroupVersionKind
	Plural   string
	Types    managedfields.TypeConverter
	Manager  *managedfields.FieldManager
	Strategy Strategy
	// Empty returns the object that a create is merged onto, in the strategy's own type.
	Empty func() runtime.Object
	// External turns such an object into what a client reads. It must not change its argument.
	External func(runtime.Object) (Object, error)

	// The rest is optional.

	// Newer returns a message if the target server does not have a field that Types has.
	Newer func(typeName, field string) string
	// Scalars finds the values that pass the schema and cannot be parsed, such as a bad quantity,
	// and those that are stored as other ones.
	Scalars func(object Object) (refusals, warnings []Problem)
	// Read turns a copy of a stored object into what an update starts from.
	Read func(stored runtime.Object) runtime.Object
	// Begin does what admission and the kind's storage do ahead of the strategy. On a create, old is nil.
	Begin func(merged, old runtime.Object) field.ErrorList
	// Validate is the admission that follows the strategy.
	Validate func(merged, old runtime.Object) field.ErrorList
	// Warn lists what only some clusters would refuse in an accepted object.
	Warn func(accepted, old runtime.Object) []Problem
	// Finish completes an accepted object.
	Finish func(accepted runtime.Object)
	// Place moves a problem to the field that causes it, where only the kind can tell.
	Place func(p Problem, written Object) Problem
	// Warning goes with every accepted request, as for a deprecated version.
	Warning string
}

// Endpoint takes the applies for one version of one kind. It is safe for concurrent use.
type Endpoint struct {
	Config
	schema *schema.Schema
	root   schema.TypeRef
}

// NewEndpoint fails if the type converter does not know the kind.
func NewEndpoint(config Config) (*Endpoint, error) {
	bare := &unstructured.Unstructured{}
	bare.SetGroupVersionKind(config.Kind)
	typed, err := config.Types.ObjectToTyped(bare)
	if err != nil {
		return nil, fmt.Errorf("find the schema of %s: %w", config.Kind.Kind, err)
	}
	return &Endpoint{Config: config, schema: typed.Schema(), root: typed.TypeRef()}, nil
}

// Verdict is the server's answer to one apply.
type Verdict struct {
	// Stored is nil if the object was refused or, as a warning of class Unchecked says, not judged.
	Stored             *Stored
	Refusals, Warnings []Problem
}

// NotChecked is the verdict where none can be reached.
func NotChecked(reason string) Verdict {
	return Verdict{Warnings: []Problem{{Class: Unchecked, Message: reason}}}
}

// Stored is an accepted object, with the record of which fields were applied. It never changes.
type Stored struct {
	endpoint *Endpoint
	object   runtime.Object
	written  Object
}

// Object returns a fresh copy of the object as a client reads it back: defaulted, with a uid
// and a creation time that are the same on every run, and without managedFields.
func (s *Stored) Object() Object {
	object, err := s.endpoint.External(s.object)
	if err != nil {
		return Normalize(s.written)
	}
	unstructured.RemoveNestedField(object, "metadata", "managedFields")
	return object
}

// WithUncheckedFields returns a stored custom resource with an object's fields beside its metadata.
func (s *Stored) WithUncheckedFields(object Object) *Stored {
	written := Normalize(object)
	body := maps.Clone(written)
	body["metadata"] = s.object.(*unstructured.Unstructured).Object["metadata"]
	return &Stored{endpoint: s.endpoint, object: &unstructured.Unstructured{Object: body}, written: written}
}

// Apply judges a forced server-side apply of the object by the manager that applied over.
// It is a create if over is nil or is another object. A namespaced object without a namespace
// goes to "default". Neither argument is changed.
func (e *Endpoint) Apply(object Object, over *Stored) (verdict Verdict) {
	defer func() {
		// The panic's text is left out, since it may quote the object.
		if recover() != nil {
			verdict = NotChecked("the offline API server crashed on this " + e.Kind.Kind)
		}
	}()
	written := Normalize(object)
	if over != nil && !e.sameObject(written, over) {
		over = nil
	}
	verdict = e.apply(written, over)
	if crashed(verdict) {
		verdict.Refusals[0] = e.placeCrash(verdict.Refusals[0], written, over)
		return verdict
	}
	if over != nil && len(verdict.Refusals) > 0 {
		verdict.Refusals = e.blameUpdate(written, over, verdict.Refusals)
	}
	verdict.Refusals, verdict.Warnings = tidy(verdict.Refusals), tidy(verdict.Warnings)
	return verdict
}

// Store returns the Stored of Apply's verdict, and spares the search for what is to blame for a refusal.
func (e *Endpoint) Store(object Object, over *Stored) (stored *Stored) {
	defer func() {
		if recover() != nil {
			stored = nil
		}
	}()
	written := Normalize(object)
	if over != nil && !e.sameObject(written, over) {
		over = nil
	}
	return e.apply(written, over).Stored
}

func (e *Endpoint) sameObject(written Object, over *Stored) bool {
	return over.endpoint.Kind.GroupKind() == e.Kind.GroupKind() &&
		e.namespace(written) == over.endpoint.namespace(over.written) &&
		fieldpath.Text(written, "metadata", "name") == fieldpath.Text(over.written, "metadata", "name")
}

func (e *Endpoint) namespace(written Object) string {
	if !e.Strategy.NamespaceScoped() {
		return ""
	}
	if namespace := fieldpath.Text(written, "metadata", "namespace"); namespace != "" {
		return namespace
	}
	return metav1.NamespaceDefault
}

func (e *Endpoint) apply(written Object, over *Stored) (verdict Verdict) {
	var old runtime.Object
	live := e.Empty()
	if over != nil {
		old = over.object.DeepCopyObject()
		if e.Read != nil {
			old = e.Read(old)
		}
		live = old.DeepCopyObject()
	}
	// The result may share parts with the patch, and defaulting writes to it.
	merged, err := e.Manager.Apply(live, &unstructured.Unstructured{Object: Normalize(written)}, "cuegate", true)
	if err != nil || e.hasNewerField(written) {
		return Verdict{Refusals: e.placeMergeError(err, written, over)}
	}
	if problems := requestProblems(written, over); len(problems) > 0 {
		return Verdict{Refusals: problems}
	}
	if e.Scalars != nil {
		_, verdict.Warnings = e.Scalars(written)
	}
	var warnings recorder
	errs, err := e.admit(e.Context(written, &warnings), merged, old)
	if errors.Is(err, errCrash) {
		return Verdict{Refusals: []Problem{{Class: Crash, Message: err.Error()}}}
	}
	if err != nil {
		return NotChecked(err.Error())
	}
	if len(errs) > 0 {
		return Verdict{Refusals: e.explainAll(written, errs, over != nil)}
	}
	if e.Warn != nil {
		verdict.Warnings = append(verdict.Warnings, e.Warn(merged, old)...)
	}
	if e.Finish != nil {
		e.Finish(merged)
	}
	if e.Warning != "" {
		verdict.Warnings = append(verdict.Warnings, Problem{Path: fieldpath.New("apiVersion"), Class: ServerWarning, Message: e.Warning})
	}
	for _, text := range warnings {
		verdict.Warnings = append(verdict.Warnings, e.explainWarning(written, text))
	}
	verdict.Stored = &Stored{endpoint: e, object: merged, written: written}
	return verdict
}

// hasNewerField reports a field that the linked field manager takes, and the target's does not.
func (e *Endpoint) hasNewerField(written Object) bool {
	return e.Newer != nil && slices.ContainsFunc(e.Shape(written), func(p Problem) bool { return p.Class == UnknownField })
}

// placeMergeError finds the fields behind the field manager's refusal, which names few or none.
func (e *Endpoint) placeMergeError(err error, written Object, over *Stored) []Problem {
	problems := e.Shape(written)
	if e.Scalars != nil {
		unparsable, _ := e.Scalars(written)
		problems = append(problems, unparsable...)
	}
	if len(problems) == 0 {
		problems = requestProblems(written, over)
	}
	if len(problems) == 0 {
		problems = []Problem{e.mergeProblem(err)}
	}
	return problems
}

// requestProblems lists what the request handler refuses before any strategy sees the object.
func requestProblems(written Object, over *Stored) []Problem {
	at := fieldpath.New("metadata")
	var problems []Problem
	if fieldpath.Text(written, "metadata", "name") == "" {
		problems = append(problems, Problem{Path: at.Key("name"), Class: Missing, Message: "required"})
	}
	if value, _ := at.Key("managedFields").Get(written); value != nil {
		problems = append(problems, Problem{Path: at.Key("managedFields"), Class: InvalidValue, Message: "must not be set: the server keeps this record"})
	}
	if over == nil && fieldpath.Text(written, "metadata", "uid") != "" {
		problems = append(problems, Problem{Path: at.Key("uid"), Class: InvalidValue, Message: "must not be set: with a uid, an apply cannot create the object"})
	}
	return problems
}

// Context returns what a strategy expects to find in the context of a request for the object.
func (e *Endpoint) Context(object Object, warnings warning.Recorder) context.Context {
	namespace := e.namespace(object)
	ctx := request.WithRequestInfo(request.WithNamespace(context.Background(), namespace), &request.RequestInfo{
		IsResourceRequest: true, Verb: "patch", APIGroup: e.Kind.Group, APIVersion: e.Kind.Version,
		Namespace: namespace, Resource: e.Plural, Name: fieldpath.Text(object, "metadata", "name"),
	})
	if warnings != nil {
		ctx = warning.WithWarningRecorder(ctx, warnings)
	}
	return ctx
}

var created = metav1.NewTime(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))

// admit takes a merged object through the steps of the generic registry.
func (e *Endpoint) admit(ctx context.Context, merged, old runtime.Object) (_ field.ErrorList, err error) {
	defer func() {
		if recover() != nil {
			err = errCrash
		}
	}()
	object, err := meta.Accessor(merged)
	if err != nil {
		return nil, err
	}
	namespace := request.NamespaceValue(ctx)
	object.SetNamespace(namespace)
	object.SetResourceVersion("1")
	if old == nil {
		rest.WipeObjectMetaSystemFields(object)
		sum := sha256.Sum256([]byte(strings.Join([]string{e.Kind.Group, e.Kind.Kind, namespace, object.GetName()}, "/")))
		object.SetUID(types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])))
		object.SetCreationTimestamp(created)
	}
	if e.Begin != nil {
		if errs := e.Begin(merged, old); len(errs) > 0 {
			return errs, nil
		}
	}
	strategy := &listing{Strategy: e.Strategy}
	if old == nil {
		err = rest.BeforeCreate(strategy, ctx, merged)
	} else {
		err = rest.BeforeUpdate(strategy, ctx, merged, old)
	}
	if len(strategy.errs) > 0 {
		return strategy.errs, nil
	}
	if err != nil || e.Validate == nil {
		return nil, err
	}
	return e.Validate(merged, old), nil
}

type recorder []string

func (r *recorder) AddWarning(_, text string) { *r = append(*r, text) }
