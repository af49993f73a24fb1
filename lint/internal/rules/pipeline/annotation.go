package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/renderer/composition/gotemplate"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelineAnnotation = &check.Rule{
	ID: "pipeline/annotation", Severity: lint.Warning,
	Summary: "An annotation for function-go-templating is misspelt",
	Doc:     "The function reads only composition-resource-name, ready and ttl. Any other is stored on the object and has no effect.",
	Hooks:   check.Hooks{Enabled: isComposition, Object: checkAnnotations},
}

func checkAnnotations(p *check.Pass, o *simulate.Object) {
	annotations := fieldpath.Root(o.Body).Get("metadata", "annotations")
	for _, key := range annotations.Keys() {
		meant := suggest.Closest(key, gotemplate.Annotations)
		isForFunction := meant != "" || strings.HasPrefix(key, gotemplate.AnnotationPrefix)
		if !isForFunction || slices.Contains(gotemplate.Annotations, key) {
			continue
		}
		path := annotations.Path.Key(key)
		f := finding.About(o, path, "function-go-templating does not read the annotation %s, so it has no effect", key)
		f.Place = o.LabelPlace(path)
		f.Remedy = "write " + cmp.Or(meant, gotemplate.ReadyAnnotation+" if that is meant, or remove it")
		p.Report(f)
	}
}
