// Package inputs reads what a render is given: a composite, an environment, and observed and
// required objects. Fixtures and the render and validate commands all read through it.
package inputs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Composite is a composite resource as a user wrote it.
type Composite struct {
	doc *yamlfile.Document
}

var (
	topLevel   = []string{"apiVersion", "kind", "metadata", "spec", "status"}
	objectMeta = []string{
		"name", "generateName", "namespace", "selfLink", "uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp",
		"deletionGracePeriodSeconds", "labels", "annotations", "ownerReferences", "finalizers", "managedFields",
	}
)

// ReadComposite reads the one composite of a render. Kubernetes' own objects beside it, such as
// its Namespace, are passed over. Errors are *source.Error.
func ReadComposite(text yamlfile.Text) (*Composite, error) {
	docs, err := SplitComposites(text)
	if err != nil {
		return nil, err
	}
	if len(docs) > 1 {
		docs = slices.DeleteFunc(docs, isBuiltIn)
	}
	if len(docs) == 0 {
		return nil, source.Errorf(source.Line(text.File, max(text.Offset, 1)), "none of these objects is an XR")
	}
	if len(docs) > 1 {
		return nil, source.Errorf(docs[1].Place(nil), "the YAML holds %d objects, and a render takes one XR; the second starts here", len(docs))
	}
	if docs[0].Map() == nil {
		return nil, source.Errorf(docs[0].Place(nil), "expected a mapping of fields")
	}
	return NewComposite(docs[0])
}

// isBuiltIn reports an object of a group that no XRD can have.
func isBuiltIn(doc *yamlfile.Document) bool {
	apiVersion := fieldpath.Text(doc.Value, "apiVersion")
	group, _, _ := strings.Cut(apiVersion, "/")
	return apiVersion != "" && (!strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"))
}

// SplitComposites returns each document of a file, and each item of a List, for NewComposite.
func SplitComposites(text yamlfile.Text) ([]*yamlfile.Document, error) {
	docs, err := text.Documents()
	if err == nil && len(docs) == 0 {
		err = noComposite(text)
	}
	var items []*yamlfile.Document
	for _, doc := range docs {
		items = append(items, doc.Items()...)
	}
	return items, err
}

func noComposite(text yamlfile.Text) error {
	return source.Errorf(source.Line(text.File, max(text.Offset, 1)), "there is no XR here: the YAML is empty")
}

// NewComposite checks a composite's outline. Errors are *source.Error.
func NewComposite(doc *yamlfile.Document) (*Composite, error) {
	for _, key := range slices.Sorted(maps.Keys(doc.Map())) {
		if slices.Contains(topLevel, key) {
			continue
		}
		hint := suggest.DidYouMean(key, topLevel)
		if hint == "" {
			hint = "; should it be indented under spec?"
		}
		return nil, source.Errorf(doc.KeyPlace(fieldpath.New(key)), "an XR has no top-level field %q%s", key, hint)
	}
	if _, ok := doc.Map()["spec"].(renderer.Object); !ok {
		return nil, source.Errorf(doc.Place(fieldpath.New("spec")), "an XR needs a spec that is a mapping, even if only `spec: {}`")
	}
	var outline struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
	}
	if _, err := doc.Decode(&outline); err != nil {
		return nil, err
	}
	for _, key := range fieldpath.Root(doc.Value).Get("metadata").Keys() {
		if !slices.Contains(objectMeta, key) {
			return nil, source.Errorf(doc.KeyPlace(fieldpath.New("metadata", key)), "metadata has no field %q%s", key, cmp.Or(suggest.DidYouMean(key, objectMeta), "; is it indented too far?"))
		}
	}
	return &Composite{doc: doc}, exactNumbers(doc, fieldpath.New("spec"), "make it a string")
}

// Place returns the place of a field, or of the nearest one around it.
func (c *Composite) Place(path fieldpath.Path) source.Place { return c.doc.Place(path) }

// Object returns the composite as it was written.
func (c *Composite) Object() renderer.Object { return c.doc.Map() }

// Input returns the render input of the composite as it was written.
func (c *Composite) Input() renderer.Input {
	spec, _ := c.Object()["spec"].(renderer.Object)
	return renderer.Input{
		Name:      fieldpath.Text(c.doc.Value, "metadata", "name"),
		Namespace: fieldpath.Text(c.doc.Value, "metadata", "namespace"),
		Spec:      spec,
	}
}

// exactNumbers refuses the integers below a path that change on their way to the function.
func exactNumbers(doc *yamlfile.Document, below fieldpath.Path, remedy string) (err error) {
	part, _ := below.Get(doc.Value)
	fieldpath.Walk(part, func(at fieldpath.Path, value any) bool {
		n, isInt := value.(int64)
		f, _ := value.(float64)
		at = below.Join(at)
		if isInt && Rounded(n) || math.Abs(f) >= 1<<63 && doc.IsWholeNumber(at) {
			err = &source.Error{Place: doc.Place(at), Message: fmt.Sprintf(
				"%s is beyond 2^53, and numbers reach a function as doubles, so it would be rounded; %s", at, remedy)}
		}
		return err == nil
	})
	return err
}

// Rounded reports whether the function protocol, whose numbers are doubles, changes n.
func Rounded(n int64) bool {
	f := float64(n)
	return f >= 1<<63 || int64(f) != n
}
