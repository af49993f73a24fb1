package apiserver

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

func parse(t testing.TB, text string) map[string]any {
	t.Helper()
	var object map[string]any
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func object(apiVersion, kind, body string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a}, " + body + "}"
}

// aDeployment takes more fields for the spec, the pod and the container.
func aDeployment(spec, pod, container string) string {
	return object("apps/v1", "Deployment", "spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, "+
		"spec: {containers: [{name: c, image: i, "+container+"}], "+pod+"}}, "+spec+"}")
}

func aService(spec string) string { return object("v1", "Service", "spec: {"+spec+"}") }
func aSecret(body string) string  { return object("v1", "Secret", body) }

func aJob(image, spec string) string {
	return object("batch/v1", "Job", "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: "+image+"}]}}, "+spec+"}")
}

func aClaim(size, mode string) string {
	return object("v1", "PersistentVolumeClaim", "spec: {accessModes: ["+mode+"], resources: {requests: {storage: "+size+"}}}")
}

func aPod(spec string) string {
	return object("v1", "Pod", "spec: {containers: [{name: c, image: i}], "+spec+"}")
}

func ofClass(class, claim string) string {
	return strings.Replace(claim, "spec: {", "spec: {storageClassName: '"+class+"', ", 1)
}

// places prints each problem as its class and paths, with the usual prefixes cut.
func places(problems []Problem) string {
	var lines []string
	for _, p := range problems {
		line := string(p.Class) + " " + p.Path.String()
		for _, also := range p.Also {
			line += " + " + also.String()
		}
		lines = append(lines, line)
	}
	return strings.NewReplacer("spec.template.spec.containers[0]", "C", "spec.template.spec", "POD").Replace(strings.Join(lines, "; "))
}

func TestCreatePlacesEachRefusal(t *testing.T) {
	for _, c := range []struct{ object, want string }{
		{aDeployment("replicas: 2.0", "", "securityContext: {privileged: true}"), ""},
		{aDeployment("replicas: 1.5", "", ""), "wrong type spec.replicas"},
		{aDeployment("replica: 1, pause: true", "", "command: ls, env: [{name: A, value: 1}]"),
			"unknown field spec.pause; unknown field spec.replica; wrong type C.command; wrong type C.env[0].value"},
		{aDeployment("", "schedulingGroup: {podGroupName: a}", ""), "unknown field POD.schedulingGroup"},
		{aDeployment("", "", "env: [{name: A}, {name: B}, {name: A}]"), "duplicate key C.env[2].name + C.env[0].name"},
		{aDeployment("", "", "ports: [{containerPort: 80}, {containerPort: 80, protocol: TCP}]"), "duplicate key C.ports[1].containerPort + C.ports[0].containerPort"},
		{aDeployment("", "", "ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"), ""},
		{aDeployment("", "", "resources: {limits: {cpu: 1, memory: 1GB}}"), "invalid value C.resources.limits.memory"},
		{aDeployment("", "", "resources: {limits: {cpu: 1}, requests: {memory: 1Gi, cpu: 2}}"), "invalid value C.resources.requests.cpu + C.resources.limits.cpu"},
		{aDeployment("", "", "resources: {limits: {cpu: 1}, requests: {memory: 1Gi, cpu: 2000m}}"), "invalid value C.resources.requests.cpu + C.resources.limits.cpu"},
		{aDeployment("", "", "livenessProbe: {exec: {command: [a]}, httpGet: {port: 80}}"), "invalid value C.livenessProbe.httpGet + C.livenessProbe.exec"},
		{aDeployment("", "", "volumeMounts: [{name: v, mountPath: /v}]"), "invalid value C.volumeMounts[0].name"},
		{aDeployment("", "hostPID: true, shareProcessNamespace: true", ""), "invalid value POD.shareProcessNamespace + POD.hostPID"},
		{aDeployment("", "nodeSelector: {a: b, c: 'd e'}", ""), "invalid value POD.nodeSelector.c"},
		{aDeployment("", "tolerations: [{operator: Exists, value: a}]", ""), "invalid value POD.tolerations[0].value + POD.tolerations[0].operator"},
		{aDeployment("strategy: {type: Rolling}", "", ""), "invalid value spec.strategy.type"},
		{aDeployment("", "", "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}, secretKeyRef: {name: a, key: b}}}]"),
			"invalid value C.env[0].valueFrom.secretKeyRef + C.env[0].valueFrom.fieldRef"},
		{aClaim("1Gi", "ReadWriteOnce, RWX"), "invalid value spec.accessModes[1]"},
		{object("v1", "Node", "spec: {taints: [{key: a, effect: Never}]}"), "invalid value spec.taints[0].effect"},
		{object("networking.k8s.io/v1", "Ingress", "spec: {defaultBackend: {service: {name: a, port: {name: a, number: 1}}}}"),
			"invalid value spec.defaultBackend.service.port.number + spec.defaultBackend.service.port.name"},
		{"{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: strict}}}",
			`invalid value metadata.labels["pod-security.kubernetes.io/enforce"]`},
		{"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.a.io}, spec: {group: a.io, scope: Cluster, " +
			"names: {kind: A, plural: as}, versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {type: object, properties: {names: {}}}}}]}}",
			"missing spec.versions[0].schema.openAPIV3Schema.properties.names.type"},
		{strings.Replace(aDeployment("", "", ""), "{labels: {app: a}", "{labels: {app: a, 'x y': z}", 1), `invalid value spec.template.metadata.labels["x y"]`},
		{strings.Replace(aDeployment("", "", ""), "{labels: {app: a}", "{labels: {app: b}", 1), "invalid value spec.template.metadata.labels.app + spec.selector.matchLabels.app"},
		{strings.Replace(aJob("i", ""), "restartPolicy: Never,", "", 1), "missing POD.restartPolicy"},
		{aService("clusterIP: None"), ""},
		{aService("type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: a, port: 1}, {name: b, port: 2}]"), ""},
		{aService("ipFamilyPolicy: RequireDualStack, ports: [{port: 80}]"), ""},
		{aService("type: LoadBalancer, clusterIP: None, ports: [{port: 80}]"), "invalid value spec.clusterIP + spec.type"},
		{aService("clusterIP: nope, ports: [{port: 80}]"), "invalid value spec.clusterIP"},
		{aService("type: NodePort, ports: [{name: a, port: 1, nodePort: 30001}, {name: b, port: 2, nodePort: 30001}]"), "invalid value spec.ports[1].nodePort"},
		{aSecret("data: {a: YQ==, b: 'not base64'}"), "invalid value data.b"},
		{aSecret("stringData: {'a b': c}"), `invalid value stringData["a b"]`},
		{object("policy/v1", "PodDisruptionBudget", "spec: {minAvailable: 1, maxUnavailable: 1}"), "invalid value spec.minAvailable + spec.maxUnavailable"},
		{object("v1", "LimitRange", "spec: {limits: [{type: Container, max: {cpu: 1}, default: {cpu: 2}}]}"), "invalid value spec.limits[0].default.cpu + spec.limits[0].max.cpu"},
		{object("apiregistration.k8s.io/v1", "APIService", "spec: {group: g.io, version: v1, versionPriority: 1, groupPriorityMinimum: 1}"), "invalid value metadata.name"},
		{aPod("priority: 0, preemptionPolicy: PreemptLowerPriority"), ""},
		{aPod("priority: 7"), "invalid value spec.priority"},
		{aPod("preemptionPolicy: Never"), "invalid value spec.preemptionPolicy"},
		{aPod("priorityClassName: system-node-critical"), ""},
		{aPod("priorityClassName: system-node-critical, priority: 7"), "invalid value spec.priority"},
		{aPod("priorityClassName: ours, priority: 7, preemptionPolicy: Never"), ""},
		{aPod("overhead: {cpu: 1}"), "invalid value spec.overhead"},
		{aPod("overhead: {cpu: 1}, runtimeClassName: kata"), ""},
		{aJob("i", "completionMode: Indexed, parallelism: 2, successPolicy: {rules: [{succeededIndexes: '0'}]}"),
			"crash spec.completionMode + spec.parallelism + spec.successPolicy"},
		{"{apiVersion: v1, kind: ConfigMap}", "missing metadata.name"},
	} {
		given := parse(t, c.object)
		verdict := New(nil).Apply(given, nil)
		if got := places(verdict.Refusals); got != c.want || (verdict.Stored != nil) != (c.want == "") {
			t.Errorf("%s\n got %s\nwant %s\n%v %v", c.object, got, c.want, verdict.Refusals, verdict.Warnings)
		}
		if diff := cmp.Diff(parse(t, c.object), given); diff != "" {
			t.Errorf("the input changed:\n%s", diff)
		}
	}
}

func TestUpdatePlacesEachRefusal(t *testing.T) {
	for _, c := range []struct{ old, updated, want string }{
		{aDeployment("", "", "env: [{name: A}]"), aDeployment("replicas: 3", "", ""), ""},
		{aDeployment("", "", ""), aDeployment("strategy: {type: Recreate}", "", ""), "immutable spec.strategy.type"},
		{aDeployment("", "", ""), aDeployment("replicas: -1", "", ""), "invalid value spec.replicas"},
		{aJob("a", ""), aJob("a", "parallelism: 2"), ""},
		{aJob("a", ""), aJob("b", "parallelism: 2"), "immutable C.image"},
		{aJob("a", ""), strings.Replace(aJob("b", ""), "name: a", "name: other", 1), ""},
		{aClaim("1Gi", "ReadWriteOnce"), aClaim("2Gi", "ReadWriteOnce"), ""},
		{ofClass("fast", aClaim("1Gi", "ReadWriteOnce")), ofClass("fast", aClaim("2Gi", "ReadWriteOnce")), ""},
		{ofClass("", aClaim("1Gi", "ReadWriteOnce")), ofClass("", aClaim("2Gi", "ReadWriteOnce")), "immutable spec.resources.requests.storage"},
		{aPod(""), aPod("priority: 0"), ""},
		{aPod("priority: 0"), aPod(""), ""},
		{aClaim("2Gi", "ReadWriteOnce"), aClaim("1Gi", "ReadWriteOnce"), "immutable spec.resources.requests.storage"},
		{aClaim("1Gi", "ReadWriteOnce"), aClaim("2Gi", "ReadWriteMany"), "immutable spec.accessModes[0]"},
		{aService("type: NodePort, ports: [{port: 80}]"), aService("ports: [{port: 80}]"), ""},
		{aService("ports: [{port: 80}]"), aService("clusterIP: None, ports: [{port: 80}]"), "immutable spec.clusterIP"},
		{aSecret("type: Opaque"), aSecret("type: example.org/a"), "immutable type"},
		{aSecret("immutable: true, stringData: {a: b}"), aSecret("immutable: true, stringData: {a: c}"), "immutable stringData.a"},
	} {
		server := New(nil)
		old := server.Apply(parse(t, c.old), nil)
		if old.Stored == nil {
			t.Fatalf("%s: %+v", c.old, old)
		}
		before := old.Stored.Object()
		verdict := server.Apply(parse(t, c.updated), old.Stored)
		if got := places(verdict.Refusals); got != c.want || (verdict.Stored != nil) != (c.want == "") {
			t.Errorf("%s\n got %s\nwant %s\n%v %v", c.updated, got, c.want, verdict.Refusals, verdict.Warnings)
		}
		if diff := cmp.Diff(before, old.Stored.Object()); diff != "" {
			t.Errorf("the stored object changed:\n%s", diff)
		}
	}
}

func TestRefusalsCarryWhatARemedyNeeds(t *testing.T) {
	for text, want := range map[string]Problem{
		aDeployment("replica: 1", "", ""):                       {Meant: "replicas"},
		aDeployment("replicas: 1.5", "", ""):                    {Want: apply.Integer, Got: apply.Number},
		aDeployment("", "", "command: ls"):                      {Want: apply.Array, Got: apply.String},
		aDeployment("", "", "env: [{name: A, value: 1}]"):       {Want: apply.String, Got: apply.Integer},
		aDeployment("", "", "resources: {limits: {cpu: much}}"): {Form: apply.Quantity},
		aDeployment("", "nodeSelector: {a: 'b c'}", ""):         {Form: apply.LabelText},
		aDeployment("", "hostname: A", ""):                      {Form: apply.DNSLabel},
		aDeployment("", "serviceAccountName: A", ""):            {Form: apply.Subdomain},
		aSecret("stringData: {'a b': c}"):                       {Form: apply.ConfigKey},
		aService("externalIPs: [nope], ports: [{port: 80}]"):    {Form: apply.IPAddress},
	} {
		refusals := New(nil).Apply(parse(t, text), nil).Refusals
		if len(refusals) == 0 {
			t.Fatalf("%s is accepted", text)
		}
		got := Problem{Meant: refusals[0].Meant, Want: refusals[0].Want, Got: refusals[0].Got, Form: refusals[0].Form}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func TestOnlyAChangeIsCalledOne(t *testing.T) {
	server := New(nil)
	old := server.Apply(parse(t, aSecret("type: Opaque")), nil).Stored
	for text, want := range map[string]string{
		aSecret("type: example.org/a"):                                            `cannot change to "example.org/a"`,
		aSecret("stringData: {'a b': c}"):                                         "a valid config key",
		strings.Replace(aSecret(""), "name: a", "name: a, labels: {a: 'b c'}", 1): `invalid value "b c"`,
	} {
		if got := server.Apply(parse(t, text), old).Refusals; len(got) != 1 || !strings.HasPrefix(got[0].Message, want) {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		aDeployment("replicas: 4294967297", "", ""):                         "overflow spec.replicas",
		aDeployment("", "", "resources: {limits: {memory: 512m}}"):          "server warning C.resources.limits.memory",
		aDeployment("", "nodeSelector: {beta.kubernetes.io/os: linux}", ""): `server warning POD.nodeSelector["beta.kubernetes.io/os"]`,
		object("v1", "Endpoints", ""):                                       "server warning apiVersion",
		object("example.org/v1", "Deployment", ""):                          "unchecked ",
		aService("type: NodePort, ports: [{port: 80, nodePort: 8080}]"):     "cluster-dependent spec.ports[0].nodePort",
	} {
		verdict := New(nil).Apply(parse(t, text), nil)
		if got := places(verdict.Warnings); got != want || len(verdict.Refusals) > 0 {
			t.Errorf("%s\n got %s\nwant %s\n%+v", text, got, want, verdict)
		}
	}
}

func TestAClaimThatGainsAClassDependsOnTheCluster(t *testing.T) {
	server, claim := New(nil), aClaim("1Gi", "ReadWriteOnce")
	old := server.Apply(parse(t, claim), nil)
	verdict := server.Apply(parse(t, ofClass("fast", claim)), old.Stored)
	if got := places(verdict.Warnings); got != "cluster-dependent spec.storageClassName" || verdict.Stored == nil {
		t.Errorf("got %+v", verdict)
	}
	if again := server.Apply(parse(t, ofClass("fast", claim)), verdict.Stored); len(again.Warnings) > 0 {
		t.Errorf("a claim that keeps its class gets %v", again.Warnings)
	}
}

func TestNoMessageQuotesASecret(t *testing.T) {
	for _, body := range []string{
		"data: {a: 'XYZZY!'}", "data: {a: [XYZZY]}", "data: XYZZY", "stringData: {a: 98765}", "stringData: {'a b': XYZZY}",
		"type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: XYZZY}",
		"type: kubernetes.io/dockercfg, stringData: {.dockercfg: '98765'}",
		`type: kubernetes.io/tls, stringData: {tls.key: XYZZY, tls.crt: "-----BEGIN XYZZY-----\n-----END XYZZY-----\n"}`,
	} {
		verdict := New(nil).Apply(parse(t, aSecret(body)), nil)
		said, _ := json.Marshal(append(verdict.Refusals, verdict.Warnings...))
		if text := string(said); text == "null" || strings.Contains(text, "XYZZY") || strings.Contains(text, "'X'") || strings.Contains(text, "98765") {
			t.Errorf("%s: %s", body, text)
		}
	}
}

func TestStoredObjectIsDefaultedAndRepeatable(t *testing.T) {
	server := New(nil)
	objects := make([]map[string]any, 8)
	var wg sync.WaitGroup
	for i := range objects {
		given := parse(t, aService("type: NodePort, ports: [{port: 80}]"))
		wg.Go(func() { objects[i] = server.Apply(given, nil).Stored.Object() })
	}
	wg.Wait()
	for _, other := range objects {
		if diff := cmp.Diff(objects[0], other); diff != "" {
			t.Fatal(diff)
		}
	}
	if target, _ := fieldpath.New("spec", "ports").Index(0).Key("targetPort").Get(objects[0]); target != int64(80) ||
		fieldpath.Text(objects[0], "kind") != "Service" || fieldpath.Text(objects[0], "metadata", "uid") == "" {
		t.Errorf("got %v", objects[0])
	}
}

func withBadLabels(count int) string {
	var entries []string
	for i := range count {
		entries = append(entries, fmt.Sprintf("k %03d: a", i))
	}
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {" + strings.Join(entries, ", ") + "}}}"
}

func TestAFloodOfErrorsIsCutTheSameWayEachTime(t *testing.T) {
	refusals := New(nil).Apply(parse(t, withBadLabels(300)), nil).Refusals
	if len(refusals) != 100 || places(refusals[99:]) != `invalid value metadata.labels["k 099"]` {
		t.Errorf("got %s", places(refusals))
	}
}

func TestEveryKindReachesAVerdict(t *testing.T) {
	for _, b := range builtInList() {
		endpoint, err := b.endpoint()
		if err != nil {
			t.Fatal(err)
		}
		verdict := endpoint.Apply(parse(t, object(b.kind.GroupVersion().String(), b.kind.Kind, "")), nil)
		if verdict.Stored == nil && len(verdict.Refusals) == 0 {
			t.Errorf("%s: %v", b.kind, verdict.Warnings)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	for name, text := range map[string]string{
		"Deployment": aDeployment("replicas: 2", "", "ports: [{containerPort: 80}], env: [{name: A, value: b}], resources: {limits: {cpu: 1}}"),
		"Service":    aService("ports: [{port: 80}]"),
		"flood":      withBadLabels(2000),
	} {
		server, given := New(nil), parse(b, text)
		server.Apply(given, nil)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				server.Apply(given, nil)
			}
		})
	}
}
