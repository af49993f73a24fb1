package reference

import (
	"slices"
	"sync"

	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var referenceDangling = &check.Rule{
	ID: "reference/dangling", Severity: lint.Warning,
	Summary: "An object refers to another that nothing renders or declares",
	Doc: "It covers a pod's Secrets, ConfigMaps, PersistentVolumeClaims and ServiceAccount, a route's Service, an autoscaler's target and a binding's ServiceAccount. " +
		"A name is not reported if #Requires declares it, the XR or the environment supplies it, a later reconcile renders it, or a rendered operator's object may make it.",
	Remedy: "use the name of a composed object, or compose this one",
	Hooks:  check.Hooks{Relational: true, Render: checkDanglingReferences},
}

// requiresFields has the field of #Requires for each kind.
var requiresFields = map[string]string{
	"Secret": "secrets", "ConfigMap": "configMaps", "Service": "services", "ServiceAccount": "serviceAccounts", "PersistentVolumeClaim": "persistentVolumeClaims",
}

func referenceTarget(ref workload.Reference) producers.Target {
	return producers.Target{Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name.Text()}
}

// checkDanglingReferences makes one finding for each missing object, however many name it.
func checkDanglingReferences(p *check.Pass, r *simulate.Render) {
	g := workload.NewGraph(r)
	index := sync.OnceValue(func() *producers.Index { return producers.Of(r) })
	var findings []*lint.Finding
	told := map[producers.Target]*lint.Finding{}
	for _, o := range g.Objects {
		if !o.Accepted() {
			continue
		}
		for _, ref := range o.References() {
			target := referenceTarget(ref)
			_, rendered := g.Find(ref.Kind, target.Namespace, target.Name)
			if rendered || g.Foreign(target.Name) {
				continue
			}
			if first := told[target]; first != nil {
				first.Related = finding.AddRelated(*first, o.Source.Place(ref.Name.Path), o.Source.String()+" names it too")
				continue
			}
			if !index().Find(target).Dangling() {
				continue
			}
			f := finding.About(o.Source, ref.Name.Path, "nothing renders the %s %q, and without it %s%s", target.Kind, target.Name, ref.Effect, otherName(target.Name, index().Names(target.Kind)))
			f.Remedy = "use the name of a composed object, or compose this one; if it exists already or is made at run time, " + p.Say("list it in #Requires."+requiresFields[target.Kind], "add a cuegate:ignore comment to this line")
			told[target] = &f
			findings = append(findings, &f)
		}
		if o.GroupKind == workload.Autoscaler {
			checkScaleTarget(p, g, o)
		}
	}
	for _, f := range findings {
		p.Report(*f)
	}
}

// otherName suggests a rendered name. The name itself is rendered only in another namespace.
func otherName(name string, rendered []string) string {
	if slices.Contains(rendered, name) {
		return "; the one of that name is in another namespace"
	}
	return suggest.DidYouMean(name, rendered)
}

func checkScaleTarget(p *check.Pass, g *workload.Graph, scaler workload.Object) {
	kind, name := scaler.ScaleTarget()
	renders := func(g *workload.Graph) bool {
		_, found := g.Find(kind, scaler.Namespace, name.Text())
		return found
	}
	// #Requires cannot declare a workload, so a module that renders none is taken to scale another's.
	scalable := slices.ContainsFunc(g.Objects, func(o workload.Object) bool { return workload.Scales(o.GroupKind) })
	isMissing := workload.Scales(kind) && scalable && !renders(g)
	if isMissing && !g.Foreign(name.Text()) && !g.Later(renders) {
		p.Report(finding.About(scaler.Source, name.Path, "nothing renders the %s %q, so it scales nothing%s", kind.Kind, name.Text(), otherName(name.Text(), g.Names(kind))))
	}
}
