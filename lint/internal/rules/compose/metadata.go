package compose

import (
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var composeMetadata = &check.Rule{
	ID: "compose/metadata", Severity: lint.Error,
	Summary: "Crossplane cannot use an object's labels, annotations or owner",
	Doc: "If one label or annotation is not a string, Crossplane silently replaces them all with its own. A null is stored as the empty string, " +
		"which is a warning. An object that names another controller is rejected.",
	Remedy:     `make the value a string: "\(x)"`,
	YAMLRemedy: "make the value a string: put it in quotes, pipe it through `quote`, or add a convert transform with toType: string",
	Hooks:      check.Hooks{Object: checkMetadata},
}

func checkMetadata(p *check.Pass, o *simulate.Object) {
	if _, isStruct := o.Body["metadata"].(renderer.Object); !isStruct && o.Body["metadata"] != nil {
		f := finding.About(o, fieldpath.New("metadata"), "metadata is %s, not a %s", apply.TypeName(o.Body["metadata"]), p.Say("struct", "mapping"))
		f.Remedy = p.Say("write metadata: name: ...", "write it as a mapping, with keys such as name")
		p.Report(f)
	}
	for _, field := range []string{"labels", "annotations"} {
		at := fieldpath.New("metadata", field)
		written, _ := at.Get(o.Body)
		entries, isStruct := written.(renderer.Object)
		if !isStruct && written != nil {
			f := finding.About(o, at, "%s is %s, not a %s, so Crossplane silently drops it", at, apply.TypeName(written), p.Say("struct", "mapping"))
			f.Remedy = p.Say("write it as a struct of strings", "write it as a mapping of strings; a template prints one with `toJson`")
			p.Report(f)
		}
		for _, key := range finding.FirstFew(compose.NonStrings(entries)) {
			p.Report(finding.About(o, at.Key(key), "%s is %s, so Crossplane silently drops all its %s", at.Key(key), apply.TypeName(entries[key]), field))
		}
		nulls := slices.DeleteFunc(slices.Sorted(maps.Keys(entries)), func(key string) bool { return entries[key] != nil })
		for _, key := range finding.FirstFew(nulls) {
			f := finding.About(o, at.Key(key), "%s is null, which is stored as the empty string, not left out", at.Key(key))
			f.Severity, f.Remedy = lint.Warning, "leave the key out with an `if`"
			p.Report(f)
		}
	}
	if at := compose.OtherController(o.Body); at != nil {
		f := finding.About(o, at, "it has a controller owner reference, but the XR must be its controller, so the reconcile fails")
		f.Remedy = "remove the owner reference, or its controller field"
		p.Report(f)
	}
}
