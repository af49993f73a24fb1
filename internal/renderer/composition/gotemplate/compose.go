package gotemplate

import (
	"cmp"
	"fmt"
	"maps"

	"dario.cat/mergo"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

const (
	// NameAnnotation gives an object its resource name.
	NameAnnotation = "gotemplating.fn.crossplane.io/composition-resource-name"
	// ReadyAnnotation sets a resource's readiness.
	ReadyAnnotation = "gotemplating.fn.crossplane.io/ready"
	// metaAPIVersion is that of the documents which are orders to the function.
	metaAPIVersion = "meta.gotemplating.fn.crossplane.io/v1alpha1"
)

// AnnotationPrefix starts each of Annotations.
const AnnotationPrefix = "gotemplating.fn.crossplane.io/"

// Annotations lists all that the function reads.
var Annotations = []string{NameAnnotation, ReadyAnnotation, AnnotationPrefix + "ttl"}

var (
	namePath  = fieldpath.New("metadata", "annotations", NameAnnotation)
	readyPath = fieldpath.New("metadata", "annotations", ReadyAnnotation)
)

var readiness = map[string]renderer.Readiness{
	"True": renderer.Ready, "False": renderer.NotReady, "Unspecified": renderer.Unspecified, "Unknown": renderer.Unspecified,
}

// compose puts each document of the output into the response.
func (r *run) compose() *fault {
	documents, fault := r.documents()
	if fault != nil {
		return fault
	}
	if r.response.Desired.Object == nil {
		r.response.Desired.Object = step.Object{}
	}
	// The function's SDK does not hand on what an earlier step said of the XR's readiness.
	r.response.Desired.Ready = ""
	named := map[string]bool{}
	for _, d := range documents {
		if d.object["apiVersion"] == metaAPIVersion {
			fault = r.obey(d)
		} else {
			fault = r.add(d, named)
		}
		if fault != nil {
			return fault
		}
	}
	r.shareRequired()
	return nil
}

// add takes a composed resource, or the XR's status. named holds the names that this call has used.
func (r *run) add(d *document, named map[string]bool) *fault {
	hint, hasHint := readyPath.Get(d.object)
	ready, isValid := readiness[fmt.Sprint(hint)]
	if hasHint && !isValid {
		return d.faultIn(readyPath, "the ready annotation must be True, False or Unspecified", `write "True" or "False", with the capital and the quotes`)
	}
	_, hasName := namePath.Get(d.object)
	composite := r.request.Composite
	if !hasName && d.object["apiVersion"] == composite["apiVersion"] && d.object["kind"] == composite["kind"] {
		r.response.Desired.Ready = cmp.Or(ready, r.response.Desired.Ready)
		return r.mergeStatus(d)
	}
	if !hasName {
		return r.unnamed(d)
	}

	name := fieldpath.Text(d.object, "metadata", "annotations", NameAnnotation)
	resource := step.Desired{Object: withoutOwnAnnotations(d.object), Ready: cmp.Or(ready, renderer.Unspecified), Trace: d}
	if named[name] {
		r.response.Replaced = append(r.response.Replaced, step.Replacement{Name: name, Lost: r.response.Resources[name], Won: resource})
	}
	named[name] = true
	r.response.Resources[name] = resource
	return nil
}

func (r *run) unnamed(d *document) *fault {
	kind := fieldpath.Text(d.object, "kind")
	fault := d.faultIn(namePath, fmt.Sprintf("this %s has no resource name, which is fatal", kind),
		fmt.Sprintf("add the annotation %s, or {{ setResourceNameAnnotation \"NAME\" }}", NameAnnotation))
	if kind == r.request.Composite["kind"] {
		fault.Place = d.Origin(fieldpath.New("apiVersion")).Value
		fault.Remedy = fmt.Sprintf("to set the XR's status, write apiVersion: %s", r.request.Composite["apiVersion"])
	}
	fault.Code = renderer.Unnamed
	return fault
}

func withoutOwnAnnotations(object step.Object) step.Object {
	object = maps.Clone(object)
	metadata := maps.Clone(object["metadata"].(step.Object))
	annotations := maps.Clone(metadata["annotations"].(step.Object))
	delete(annotations, NameAnnotation)
	delete(annotations, ReadyAnnotation)
	metadata["annotations"] = annotations
	object["metadata"] = metadata
	return object
}

func (r *run) mergeStatus(d *document) *fault {
	written, has := d.object["status"]
	if !has {
		return nil
	}
	at := fieldpath.New("status")
	added, isMap := written.(step.Object)
	if !isMap && written != nil {
		return d.faultIn(at, "the XR's status is not a mapping", "check its indentation")
	}
	desired := &r.response.Desired
	desired.Object = step.CarryObject(desired.Object)
	status, _ := desired.Object["status"].(step.Object)
	if status == nil {
		status = step.Object{}
	}
	if err := mergo.Merge(&status, step.CarryObject(added), mergo.WithOverride); err != nil {
		return d.faultIn(at, "the status cannot be merged with the earlier one: "+err.Error(), "give each field one type")
	}
	desired.Object["status"] = status
	desired.Trace = statusTrace{document: d, earlier: desired.Trace}
	return nil
}

// statusTrace is a document that was merged over what earlier ones said of the XR.
type statusTrace struct {
	*document
	earlier step.Trace
}

func (t statusTrace) Origin(path fieldpath.Path) step.Origin {
	if _, has := path.Get(t.object); !has && t.earlier != nil {
		return t.earlier.Origin(path)
	}
	return t.document.Origin(path)
}

// shareRequired puts what was delivered into the context, for later steps.
func (r *run) shareRequired() {
	if len(r.request.Required) == 0 {
		return
	}
	shared := step.Object{}
	earlier, _ := r.contextSoFar()[step.ExtraResourcesKey].(step.Object)
	maps.Copy(shared, earlier)
	for name, objects := range r.request.Required {
		shared[name] = itemsOf(name, objects)
		if r.doubts(refTo("requiredResources", name)) {
			r.response.OpenContext(step.ExtraResourcesKey, name)
		}
	}
	r.response.Context[step.ExtraResourcesKey] = shared
}

// contextSoFar returns what the function merges into. It sees its own changes only where it was
// given a context that is not empty, since it then changes that in place.
func (r *run) contextSoFar() step.Object {
	if len(r.request.Context) == 0 {
		return nil
	}
	return r.response.Context
}
