package contract

import (
	"fmt"
	"slices"

	"cuelang.org/go/cue/ast"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/refs"
	"github.com/cuegate/cuegate/internal/cue/secretflow"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/cuerule"
)

const secretRef = "writeConnectionSecretToRef"

var contractConnectionSource = &check.Rule{
	ID: "contract/connection-source", Severity: lint.Warning,
	Summary: "Connection details are read from a resource that publishes none",
	Doc: "Crossplane takes a resource's connection details from the Secret that its spec.writeConnectionSecretToRef names. " +
		"Without that field there are none, and whatever waits for them waits forever.",
	Remedy: "set spec.writeConnectionSecretToRef.name on the resource; for a nested XR, read its Secret through out.requirements",
	Hooks:  check.Hooks{Module: cuerule.Module(checkConnectionSources)},
}

func checkConnectionSources(p *cuerule.Pass) error {
	// A later step may add the field.
	if len(p.CUE.Declarations().Pipeline.After) > 0 {
		return nil
	}
	checked := map[string]bool{}
	for _, use := range p.Refs().Under(connectionsInput) {
		if len(use.Target) == 0 || checked[use.Target[0]] {
			continue
		}
		key := use.Target[0]
		checked[key] = true
		objects := slices.DeleteFunc(slices.Clone(p.Seen()), func(o *simulate.Object) bool { return o.Key != key })
		if len(objects) == 0 || slices.ContainsFunc(objects, publishes) || p.Refs().Declares(refs.Path{"out", "resources", key}, secretRef) {
			continue
		}
		p.Report(lint.Finding{
			Place: locate.Node(use.Node), Resource: key,
			Message: fmt.Sprintf("%s has no spec.%s, so it never has connection details", objects[0], secretRef),
			Related: []lint.Related{{Place: objects[0].KeyPlace(), Message: "the resource is rendered here"}},
		})
	}
	return nil
}

func publishes(o *simulate.Object) bool { return o.Manifest().Get("spec", secretRef).Written }

var contractConnectionExposed = &check.Rule{
	ID: "contract/connection-exposed", Severity: lint.Warning,
	Summary: "A connection detail goes into a condition, an event or the XR's status",
	Doc: "Anyone who can get the XR reads those. In a condition or an event the function prints (hidden) in place of every detail. " +
		"The status is written as it is, so a detail that is named like a password, a token or a key is reported there.",
	Remedy: "publish the value in a Secret, with contract.#ConnectionSecret",
	Hooks:  check.Hooks{Module: cuerule.Module(checkExposedDetails)},
}

func checkExposedDetails(p *cuerule.Pass) error {
	uses := slices.DeleteFunc(p.Refs().Under(connectionsInput), func(use refs.Use) bool { return len(use.Target) != 2 })
	if len(uses) == 0 {
		return nil
	}
	for _, d := range p.Refs().Declared() {
		inStatus := len(d.Path) > 1 && d.Path[0] == "out" && d.Path[1] == "status"
		if !inStatus && !secretflow.IsMessage(d.Path) {
			continue
		}
		origins := p.Refs().NewOrigins()
		origins.Add(d, inStatus)
		for _, use := range uses {
			name := use.Target[1]
			reached, whole := origins.Reach(slices.Concat(connectionsInput, use.Target))
			switch {
			case reached && !inStatus:
				p.Reportf(locate.Node(d.Expr), "this message quotes a connection detail, so the XR shows %s in its place", secrets.Hidden)
			case reached && (whole || isInterpolation(d.Expr)) && secrets.Named("", name, false):
				p.Reportf(locate.Node(d.Expr), "the connection detail %q goes into the XR's status, which anyone who can get the XR reads", name)
			default:
				continue
			}
			break
		}
	}
	return nil
}

// isInterpolation tells text that holds a value from a test or a digest of it.
func isInterpolation(expr ast.Expr) bool {
	_, is := expr.(*ast.Interpolation)
	return is
}
