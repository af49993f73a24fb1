package library

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cuegate/cuegate/engine"
)

// together uses traits that depend on each other, one a line.
const together = `expose: hostnames: ["shop.example.com"]
httpRoute: {parentRefs: [{name: "internal"}], rules: [{}]}
networkPolicy: ingress: []
rbac: rules: [{resources: ["pods"], verbs: ["get"]}]
securityContext: runAsUser: 1000
scaler: {minReplicas: out.input.spec.replicas, maxReplicas: 5}
topologySpread: {}
pruneProtection: {}
forceReplace: {}
certificates: tls: {secretName: "inner", dnsNames: ["shop.example.com"], mountPath: "/tls"}
externalSecrets: env: {data: [{secretKey: "A"}], envFrom: true}
secrets: login: mountPath: "/login"
configMaps: settings: mountPath: "/settings"
pvcs: data: {size: "1Gi", accessModes: ["ReadWriteMany"], mountPath: "/data"}
volsync: data: schedule: "@daily"
ciliumNetworkPolicies: edge: {endpointSelector: matchLabels: _web.identity.selector, ingress: [{}]}`

// CUE evaluates lazily, and traits read each other, so how an author arranges them must not matter.
func TestArrangementDoesNotChangeTheRender(t *testing.T) {
	const (
		out   = `out: {input: {spec: {on: bool, replicas: *3 | int}, metadata: name: string, environment: {...}, observedResources: {}}, resources: _web.resources}`
		web   = "_web: traits.#Workload & {input: out.input, image: \"shop:1\", ports: http: 8080\n%s\n}"
		guard = "if out.input.spec.on "
	)
	each := func(format string) string {
		var lines []string
		for line := range strings.SplitSeq(together, "\n") {
			lines = append(lines, fmt.Sprintf(format, line))
		}
		return strings.Join(lines, "\n")
	}
	name := engine.Object{"name": "platform"}
	input := engine.Input{Name: "shop", Namespace: "team", Spec: engine.Object{"on": true}, Environment: engine.Object{"capabilities": engine.Object{
		"controllerType": "ingress", "issuerRef": name, "secretStoreRef": name, "trafficSources": []any{engine.Object{"namespace": "ingress"}},
	}}}

	var want map[string]engine.Resource
	for _, traits := range []string{
		each("traits: %s"),
		"traits: {\n" + each(guard+"{%s}") + "\n}",
		each(guard + "{traits: %s}"),
	} {
		workload := fmt.Sprintf(web, traits)
		for _, body := range []string{workload + "\n" + out, out + "\n" + workload} {
			m, err := loadWith(t, "package m\nimport \"cuegate.dev/traits\"\n"+body)
			must(t, err)
			result, err := m.Render(input)
			must(t, err)
			if want == nil {
				want = result.Resources
			}
			if diff := cmp.Diff(want, result.Resources); diff != "" || len(want) != 17 {
				t.Errorf("%s\nrenders %d objects: %s", body, len(result.Resources), diff)
			}
		}
	}
}
