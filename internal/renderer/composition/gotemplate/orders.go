package gotemplate

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dario.cat/mergo"
	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// obey carries out a document of one of the function's own kinds.
func (r *run) obey(d *document) *fault {
	kinds := []string{"CompositeConnectionDetails", "ClaimConditions", "Context", "ExtraResources"}
	switch kind := fieldpath.Text(d.object, "kind"); kind {
	case "CompositeConnectionDetails":
		r.setConnection(d)
		return nil
	case "ClaimConditions":
		return r.setConditions(d)
	case "Context":
		return r.setContext(d)
	case "ExtraResources":
		return r.require(d)
	default:
		message := fmt.Sprintf("the function has no kind %q%s", kind, suggest.DidYouMean(kind, kinds))
		return d.faultIn(fieldpath.New("kind"), message, "use one of "+strings.Join(kinds, ", "))
	}
}

// setConnection ignores all of the data where one value is not a string, as the function does.
func (r *run) setConnection(d *document) {
	printed := fieldpath.Root(d.object).Get("data")
	for _, key := range printed.Keys() {
		field := printed.Get(key)
		origin := func() step.Origin { return d.Origin(field.Path) }
		r.response.Details = append(r.response.Details, step.Detail{Key: key, Origin: origin, Printed: true, Value: field.Value})
	}
	data, _ := xpfieldpath.Pave(d.object).GetStringObject("data")
	for key, encoded := range data {
		r.response.Connection[key], _ = base64.StdEncoding.DecodeString(encoded) // the function keeps what it could decode
	}
}

// read fills target from a field that the document's kind requires. Unknown fields are ignored.
func (d *document) read(field string, target any) *fault {
	at := fieldpath.New(field)
	value, has := d.object[field]
	if !has {
		return d.faultIn(at, fmt.Sprintf("this %s has no %s", d.object["kind"], field), "add the field")
	}
	if _, mismatch := conform.Decode(value, target); mismatch != nil {
		return d.faultIn(at.Join(mismatch.Path), field+": "+mismatch.Message, "pipe text through `quote`")
	}
	return nil
}

func (r *run) setConditions(d *document) *fault {
	var conditions []renderer.Condition
	if fault := d.read("conditions", &conditions); fault != nil {
		return fault
	}
	for i, condition := range conditions {
		if xpv2.IsSystemConditionType(xpv2.ConditionType(condition.Type)) {
			at := fieldpath.New("conditions").Index(i).Key("type")
			return d.faultIn(at, fmt.Sprintf("the condition %s is Crossplane's own, and cannot be set", condition.Type), "choose another type")
		}
		if condition.Status != "True" && condition.Status != "False" {
			condition.Status = "Unknown"
		}
		r.response.Conditions = append(r.response.Conditions, condition)
	}
	return nil
}

func (r *run) setContext(d *document) *fault {
	var data step.Object
	if fault := d.read("data", &data); fault != nil {
		return fault
	}
	merged := step.CarryObject(r.contextSoFar())
	if err := mergo.Merge(&merged, step.CarryObject(data), mergo.WithOverride); err != nil {
		return d.faultIn(fieldpath.New("data"), "the data cannot be merged into the context: "+err.Error(), "give each field one type")
	}
	maps.Copy(r.response.Context, merged)

	if !r.survey(d.start, d.end, true).Unknown {
		return nil
	}
	fieldpath.Walk(data, func(path fieldpath.Path, value any) bool {
		_, isMap := value.(step.Object)
		if !d.Origin(fieldpath.New("data").Join(path)).Unknown {
			return false
		}
		keys := []string{"context"}
		for _, key := range path {
			keys = append(keys, key.Key)
		}
		r.response.Unknown = append(r.response.Unknown, step.Unknown{Path: keys, Whole: !isMap})
		return isMap
	})
	return nil
}

func (r *run) require(d *document) *fault {
	var requirements map[string]renderer.Requirement
	if fault := d.read("requirements", &requirements); fault != nil {
		return fault
	}
	if r.response.Requirements == nil {
		r.response.Requirements = map[string]step.Requirement{}
	}
	for _, name := range slices.Sorted(maps.Keys(requirements)) {
		at := fieldpath.New("requirements", name)
		if r.response.Requirements[name].Extra {
			return d.faultIn(at, fmt.Sprintf("requirement %q is asked for twice", name), "give each requirement its own name")
		}
		requirement := requirements[name]
		if requirement.MatchName != "" {
			requirement.MatchLabels = nil
		}
		r.response.Requirements[name] = step.Requirement{
			Requirement: requirement, Extra: requirement.Namespace == "",
			Place: func() source.Place { return d.Origin(at).Label },
		}
	}
	return nil
}
