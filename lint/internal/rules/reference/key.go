package reference

import (
	"maps"
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var referenceKey = &check.Rule{
	ID: "reference/key", Severity: lint.Warning,
	Summary: "A pod reads a key that the composed Secret or ConfigMap lacks",
	Doc:     "Its containers do not start. An optional reference is not reported, and neither is an object whose keys are not all known, or that is rendered with none for a controller to fill.",
	Remedy:  "read a key that it has, add this one, or set optional: true on the reference",
	Hooks:   check.Hooks{Relational: true, Render: checkReferencedKeys},
}

func checkReferencedKeys(p *check.Pass, r *simulate.Render) {
	index := sync.OnceValue(func() *producers.Index { return producers.Of(r) })
	var rendered memo.Map[string, []string]
	for _, o := range r.Objects() {
		holder := workload.Of(o)
		if _, makesPods := holder.Pods(); !makesPods || !holder.Accepted() {
			continue
		}
		for _, ref := range holder.References() {
			if len(ref.Keys) == 0 {
				continue
			}
			// Find renders again for what is missing, which is wasted on what the module never makes.
			names := rendered.Get(ref.Kind.Kind, func() []string { return index().Names(ref.Kind.Kind) })
			if _, made := slices.BinarySearch(names, ref.Name.Text()); !made {
				continue
			}
			for _, key := range ref.Keys {
				supply := index().Find(referenceTarget(ref), key.Text())
				if !supply.Exists() || supply.Key(key.Text()) != producers.Missing {
					continue
				}
				if maker := supply.Producers[0]; maker.Object != nil && len(maker.Keys) > 0 && workload.Of(maker.Object).Accepted() {
					f := finding.About(o, key.Path, "the %s %q has no key %q, so %s%s", ref.Kind.Kind, ref.Name.Text(), key.Text(), ref.Effect,
						suggest.DidYouMean(key.Text(), slices.Sorted(maps.Keys(maker.Keys))))
					f.Related = []lint.Related{{Place: maker.Object.LabelPlace(maker.KeysPath), Message: "its keys are set here"}}
					p.Report(f)
				}
			}
		}
	}
}
