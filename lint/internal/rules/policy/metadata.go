package policy

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var policyMetadata = &check.Rule{
	ID: "policy/metadata", Severity: lint.Error,
	Summary: "A label or annotation that the platform owns is set to another value",
	Doc:     "Off until policy.reservedLabels or policy.reservedAnnotations is set. It covers objects and their pod templates. Leaving a reserved key out is always allowed.",
	Remedy:  "remove the key, or set the value that the platform allows",
	Hooks: check.Hooks{Object: checkReservedMetadata, Enabled: func(p *check.Pass) bool {
		return len(p.Config.Policy.ReservedLabels)+len(p.Config.Policy.ReservedAnnotations) > 0
	}},
}

func checkReservedMetadata(p *check.Pass, o *simulate.Object) {
	// Where two of these are one field, their findings merge.
	holders := []fieldpath.Field{fieldpath.Root(o.Body), o.Manifest().Field}
	if pods, ok := workload.Of(o).Pods(); ok {
		holders = append(holders, pods.Template)
	}
	for _, holder := range holders {
		checkReservedKeys(p, o, holder.Get("metadata", "labels"), "label", "reservedLabels", p.Config.Policy.ReservedLabels)
		checkReservedKeys(p, o, holder.Get("metadata", "annotations"), "annotation", "reservedAnnotations", p.Config.Policy.ReservedAnnotations)
	}
}

func checkReservedKeys(p *check.Pass, o *simulate.Object, entries fieldpath.Field, noun, setting string, reserved map[string]string) {
	for _, key := range entries.Keys() {
		pattern, owned := policy.Reservation(reserved, key)
		switch at, wanted := entries.Path.Key(key), reserved[pattern]; {
		case !owned:
		case wanted == "":
			reportBreach(p, finding.About(o, at, "the %s %s is reserved for the platform", noun, key), fieldpath.New(setting, pattern))
		case entries.Text(key) != wanted:
			reportBreach(p, finding.About(o, at, "the %s %s is reserved for the platform, and may only be %q", noun, key, wanted), fieldpath.New(setting, pattern))
		}
	}
}
