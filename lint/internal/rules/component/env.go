package component

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/producers"
)

var componentEnv = &check.Rule{
	ID: "component/env", Severity: lint.Error,
	Summary: "A container lacks an environment variable that its contract requires",
	Doc: "A variable is set by a literal value, a valueFrom, or an envFrom source that has the key, with its prefix. An empty value counts as unset. " +
		"Where a later reconcile sets it, the finding is a warning.",
	Remedy: "give the variable a value in env, or a key in a source of envFrom",
	Hooks:  check.Hooks{Render: checkRequiredVariables},
}

func checkRequiredVariables(p *check.Pass, r *simulate.Render) {
	demands := containerDemands(r)
	if len(demands) == 0 {
		return
	}
	index := producers.Of(r)
	for _, d := range demands {
		for i, name := range d.Env {
			v := index.Variable(d.container, name)
			if name == "" || v.Presence == producers.Set || v.Presence == producers.Possible && r.Generated {
				continue
			}
			f := d.below(i, "env").finding(v.Path, name, "needs the variable %s, says %s, and %s", name, d.contract.Source, whyUnset(v))
			if v.Presence == producers.Possible {
				reportUnchecked(p, f, "name the keys in the producer, or set the variable with valueFrom")
				continue
			}
			if v.Presence == producers.Missing && v.From.Name != "" {
				f.Remedy = p.Say("render that source, declare it in #Requires with its keys, or set the variable in env", "compose that source, or set the variable in env")
			}
			warnIfFixedLater(&f, d.container, func(later simulate.Container) bool {
				return producers.Of(later.Object.Render).Variable(later, name).Presence >= producers.Possible
			})
			p.Report(f)
		}
	}
}

func whyUnset(v producers.Variable) string {
	from := fmt.Sprintf("%s %q", v.From.Kind, v.From.Name)
	switch {
	case v.Presence == producers.Possible:
		return "it was not checked: the keys of " + from + " are not listed"
	case v.Presence == producers.Empty && v.From.Name != "":
		return "its value in " + from + " is empty"
	case v.Presence == producers.Empty:
		return "its value is empty"
	case v.From.Name != "":
		return "it is not set: envFrom reads " + from + ", which nothing produces"
	}
	return "it is not set"
}
