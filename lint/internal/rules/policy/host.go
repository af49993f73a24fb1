package policy

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/workload"
)

var policyHost = &check.Rule{
	ID: "policy/host", Severity: lint.Error,
	Summary:    "A route serves a host that the platform does not allow",
	Doc:        "Off until policy.allowedHosts is set. It covers Ingresses, Gateway API routes and Gateways' listeners. A route that names no host serves every host that reaches it, and is rejected too.",
	Remedy:     "use an allowed host, and narrow #Spec to those",
	YAMLRemedy: "use an allowed host, and narrow its field in the XRD to those, with enum or pattern",
	Hooks:      check.Hooks{Object: checkHosts, Enabled: func(p *check.Pass) bool { return len(p.Config.Policy.AllowedHosts) > 0 }},
}

func checkHosts(p *check.Pass, o *simulate.Object) {
	allowed, told := p.Config.Policy.AllowedHosts, map[string]bool{}
	for _, host := range workload.Of(o).Hosts() {
		name := host.Text()
		if told[name] || policy.AllowsHost(allowed, name) {
			continue
		}
		told[name] = true
		f := finding.About(o, host.Path, "the host %q is outside what the platform allows: %s", name, strings.Join(allowed, ", "))
		if name == "" {
			f = finding.About(o, host.Path, "it names no host, so it serves any; the platform allows %s", strings.Join(allowed, ", "))
		}
		reportBreach(p, f, fieldpath.New("allowedHosts"))
	}
}
