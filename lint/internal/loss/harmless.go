package loss

import (
	"slices"

	"github.com/cuegate/cuegate/internal/crossplane/managed"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
)

// configurationKinds lists, by API group, the well-known kinds that hold only what the render puts
// in them, and whose controllers destroy nothing else when one is deleted. Left out on purpose are
// those that own other things: a Gateway has an address, and Flux's HelmRelease and Kustomization
// and Argo CD's Application take with them what they installed.
var configurationKinds = map[string][]string{
	"apiextensions.crossplane.io":    {"EnvironmentConfig", "Usage"},
	"nop.crossplane.io":              {"ClusterNopResource", "NopResource"},
	"protection.crossplane.io":       {"ClusterUsage", "Usage"},
	"argoproj.io":                    {"AnalysisTemplate", "ClusterAnalysisTemplate", "ClusterWorkflowTemplate", "CronWorkflow", "Rollout", "WorkflowTemplate"},
	"autoscaling.k8s.io":             {"VerticalPodAutoscaler"},
	"bitnami.com":                    {"SealedSecret"},
	"cert-manager.io":                {"Certificate", "ClusterIssuer", "Issuer"},
	"trust.cert-manager.io":          {"Bundle"},
	"cilium.io":                      {"CiliumClusterwideNetworkPolicy", "CiliumNetworkPolicy"},
	"crd.projectcalico.org":          {"GlobalNetworkPolicy", "NetworkPolicy"},
	"projectcalico.org":              {"GlobalNetworkPolicy", "NetworkPolicy"},
	"projectcontour.io":              {"HTTPProxy"},
	"configuration.konghq.com":       {"KongClusterPlugin", "KongPlugin"},
	"external-secrets.io":            {"ClusterSecretStore", "ExternalSecret", "SecretStore"},
	"gateway.networking.k8s.io":      {"BackendTLSPolicy", "GRPCRoute", "HTTPRoute", "ReferenceGrant", "TCPRoute", "TLSRoute", "UDPRoute"},
	"gateway.envoyproxy.io":          {"BackendTrafficPolicy", "ClientTrafficPolicy", "SecurityPolicy"},
	"grafana.integreatly.org":        {"GrafanaDashboard", "GrafanaDatasource"},
	"image.toolkit.fluxcd.io":        {"ImagePolicy", "ImageRepository", "ImageUpdateAutomation"},
	"notification.toolkit.fluxcd.io": {"Alert", "Provider", "Receiver"},
	"source.toolkit.fluxcd.io":       {"Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository"},
	"k8s.cni.cncf.io":                {"NetworkAttachmentDefinition"},
	"keda.sh":                        {"ClusterTriggerAuthentication", "ScaledJob", "ScaledObject", "TriggerAuthentication"},
	"kyverno.io":                     {"ClusterPolicy", "Policy", "PolicyException"},
	"monitoring.coreos.com":          {"AlertmanagerConfig", "PodMonitor", "Probe", "PrometheusRule", "ScrapeConfig", "ServiceMonitor"},
	"monitoring.googleapis.com":      {"ClusterPodMonitoring", "PodMonitoring", "Rules"},
	"networking.istio.io":            {"DestinationRule", "EnvoyFilter", "Gateway", "ServiceEntry", "Sidecar", "VirtualService"},
	"security.istio.io":              {"AuthorizationPolicy", "PeerAuthentication", "RequestAuthentication"},
	"telemetry.istio.io":             {"Telemetry"},
	"opentelemetry.io":               {"Instrumentation"},
	"operator.victoriametrics.com":   {"VMPodScrape", "VMRule", "VMServiceScrape"},
	"policy.linkerd.io":              {"AuthorizationPolicy", "HTTPRoute", "MeshTLSAuthentication", "Server"},
	"postgresql.cnpg.io":             {"Pooler", "ScheduledBackup"},
	"route.openshift.io":             {"Route"},
	"secrets-store.csi.x-k8s.io":     {"SecretProviderClass"},
	"serving.knative.dev":            {"Service"},
	"traefik.io":                     {"IngressRoute", "IngressRouteTCP", "IngressRouteUDP", "Middleware", "ServersTransport", "TLSOption"},
}

func holdsOnlyConfiguration(manifest simulate.Manifest) bool {
	kind := manifest.GroupKind
	if managed.IsProviderConfig(kind.Kind) {
		return true
	}
	return slices.Contains(configurationKinds[kind.Group], kind.Kind) && !ownsData(manifest)
}

// ownsData reports the settings under which one of configurationKinds does take data with it.
func ownsData(manifest simulate.Manifest) bool {
	switch manifest.GroupKind.Kind {
	case "ExternalSecret": // a generated password exists nowhere but in its Secret
		return slices.ContainsFunc(manifest.Items("spec", "dataFrom"), func(from fieldpath.Field) bool {
			return from.Get("sourceRef", "generatorRef").Written
		})
	case "ScheduledBackup":
		return manifest.Text("spec", "backupOwnerReference") == "self"
	}
	return false
}
