package managed

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var managedExternalName = &check.Rule{
	ID: "managed/external-name", Severity: lint.Warning,
	Summary: "A managed resource's external name is empty, or its annotation is misspelt",
	Doc:     "The provider records the external resource's ID in this annotation. Each apply of an empty one erases it, and the provider then creates another resource.",
	Remedy:  "leave the annotation out unless there is a name to give",
	Hooks:   check.Hooks{Object: checkExternalName},
}

const externalName = "crossplane.io/external-name"

func checkExternalName(p *check.Pass, o *simulate.Object) {
	annotations := fieldpath.Root(o.Body).Get("metadata", "annotations")
	if !annotations.Written || o.Unknown(managed.ExternalNamePath) {
		return
	}
	if _, isManaged := o.Render.Module.Managed(o); !isManaged {
		return
	}
	if annotations.Get(externalName).Value == "" {
		p.Report(finding.About(o, managed.ExternalNamePath, "the external name is empty, so each apply erases the ID that the provider recorded, and the provider creates another resource"))
	}
	for _, key := range annotations.Keys() {
		if suggest.Slip(key, []string{externalName}) != "" {
			f := finding.About(o, annotations.Path.Key(key), "the provider does not read the annotation %s, so the external resource gets another name", key)
			f.Remedy = "write " + externalName
			p.Report(f)
		}
	}
}

var managedPolicies = &check.Rule{
	ID: "managed/policies", Severity: lint.Warning,
	Summary: "The provider rejects a set of managementPolicies",
	Doc: "The CRD allows any set, but crossplane-runtime supports only some, and does nothing with a resource that has another. " +
		"Each needs Observe, * stands alone, and Delete goes with Create or with Observe alone. A list that an XR passes through is checked only in fixtures.",
	Remedy: `write ["*"], or a set with Observe such as ["Observe", "Create", "Update", "LateInitialize"]`,
	Hooks:  check.Hooks{Object: checkPolicies},
}

func checkPolicies(p *check.Pass, o *simulate.Object) {
	policies := managed.PoliciesOf(o.Body)
	if policies.Supported() || o.Unknown(managed.PoliciesPath) || o.Render.Generated && isPassedThrough(o) {
		return
	}
	if _, isManaged := o.Render.Module.Managed(o); isManaged {
		p.Report(finding.About(o, managed.PoliciesPath, "the provider does not support the managementPolicies [%s], so it does nothing with this resource", strings.Join(policies, ", ")))
	}
}

// isPassedThrough reports whether an object's policies are a list of the XR's spec. Such an API
// offers what the provider's own does.
func isPassedThrough(o *simulate.Object) bool {
	policies, _ := managed.PoliciesPath.Get(o.Body)
	found := false
	fieldpath.Walk(o.Render.Input.Spec, func(_ fieldpath.Path, value any) bool {
		found = found || reflect.DeepEqual(value, policies)
		return !found
	})
	return found
}

var managedJSON = &check.Rule{
	ID: "managed/json", Severity: lint.Warning,
	Summary:    "A policy, or another field that takes a JSON document, does not parse",
	Doc:        "To the CRD such a field is a string, so the API server accepts it, and the provider then fails. Only text that starts with { is checked.",
	Remedy:     "build the document from a struct with json.Marshal",
	YAMLRemedy: "write the document as YAML values and pipe them through `toJson`, or remove its trailing commas and comments",
	Hooks:      check.Hooks{Object: checkJSON},
}

func checkJSON(p *check.Pass, o *simulate.Object) {
	parameters := fieldpath.Root(o.Body).Get("spec", "forProvider")
	for _, name := range parameters.Keys() {
		field := parameters.Get(name)
		text := strings.TrimSpace(field.Text())
		if !strings.HasPrefix(text, "{") || json.Valid([]byte(text)) || o.Unknown(field.Path) {
			continue
		}
		if kind, _ := o.Render.Module.Managed(o); kind.TakesJSON(name) {
			p.Report(finding.About(o, field.Path, "%s is not valid JSON, so the provider cannot use it", name))
		}
	}
}
