package pipeline

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var pipelineUnknownTarget = &check.Rule{
	ID: "pipeline/unknown-target", Severity: lint.Error,
	Summary: "A patch writes a field that its target cannot take",
	Doc: "Once its source has a value, a patch to a field that the CRD or the XRD's status lacks, or has with another type, ends every reconcile. " +
		"A function's patch to any other part of the XR than its status is dropped, which is a warning.",
	Remedy:      "set toFieldPath to a field that the target has or, for the XR's status, declare this one in the XRD",
	FollowsFrom: []string{"object/invalid", "contract/status"},
	Hooks:       check.Hooks{Enabled: isComposition, Module: checkTargets},
}

func checkTargets(p *check.Pass) error {
	composed := schemasOf(p)
	legacy := compositionOf(p).Legacy()
	for _, write := range compositionOf(p).Writes() {
		if len(write.Path) == 0 || p.CausedOn(write.Place) {
			continue
		}
		f := lint.Finding{Place: write.Place, Resource: write.Resource, Path: step.Spell(write.Path)}
		missing := composed.lack(write.Resource, write.Path)
		if write.Resource == "" {
			missing = lackInComposite(p, write.Path, false)
		}
		switch {
		case write.Resource == "" && write.Path[0] != "status" && !legacy:
			f.Severity = lint.Warning
			f.Message = fmt.Sprintf("the patch writes the XR's %s, and Crossplane takes only the status from a function", f.Path)
			f.Remedy = "write to a field of the status, or to the environment"
		case missing == nil:
			given := typeWritten(p, composed, write)
			wanted := schemapath.TypeOf(composed.field(p, write.Resource, write.Path))
			if given == "" || wanted == "" || given == wanted {
				continue
			}
			f.Message = fmt.Sprintf("the patch writes %s to %s, which takes %s", given, f.Path, wanted)
			f.Remedy = "add a convert transform whose toType is the target's type"
		case legacy:
			if write.Resource == "" {
				f.Severity = lint.Warning
			}
			p.Supersede(write.Place, string(apply.UnknownField))
			f.Message = "the API server drops what the patch writes: " + missing.String()
		default:
			f.Message = "the reconcile fails once the patch applies: " + missing.String()
		}
		p.Report(f)
	}
	return nil
}

func typeWritten(p *check.Pass, composed composedSchemas, write step.Write) string {
	if write.IsText {
		return "a string"
	}
	return schemapath.TypeOf(composed.inRequest(p, write.Copies))
}
