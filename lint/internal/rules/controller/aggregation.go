package controller

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var controllerAggregation = &check.Rule{
	ID: "controller/aggregated-rules", Severity: lint.Warning,
	Summary: "A ClusterRole has both rules and an aggregationRule",
	Doc:     "The aggregation controller writes the rules of such a role. Even `rules: []` claims the field, so each apply wipes them, and the role's users lose their access until the controller writes them again.",
	Remedy:  "leave rules out; put any that you need into a ClusterRole that the aggregationRule selects",
	Hooks:   check.Hooks{Object: checkAggregation},
}

func checkAggregation(p *check.Pass, source *simulate.Object) {
	o := workload.Of(source)
	if o.GroupKind != (schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}) || !o.Accepted() || !isKeptUp(o) {
		return
	}
	if rules := o.Get("rules"); rules.Written && o.Get("aggregationRule").Value != nil {
		f := finding.About(source, rules.Path, "it sets rules beside aggregationRule, so Crossplane and the aggregation controller overwrite each other without end")
		f.Place = source.LabelPlace(rules.Path)
		p.Report(f)
	}
}
