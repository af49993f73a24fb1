package apiserver

import (
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	"k8s.io/kube-aggregator/pkg/registry/apiservice"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/mutatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicy"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingadmissionpolicybinding"
	"k8s.io/kubernetes/pkg/registry/admissionregistration/validatingwebhookconfiguration"
	"k8s.io/kubernetes/pkg/registry/apps/controllerrevision"
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/replicaset"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/certificates/certificates"
	"k8s.io/kubernetes/pkg/registry/certificates/clustertrustbundle"
	"k8s.io/kubernetes/pkg/registry/certificates/podcertificaterequest"
	"k8s.io/kubernetes/pkg/registry/coordination/lease"
	"k8s.io/kubernetes/pkg/registry/core/configmap"
	"k8s.io/kubernetes/pkg/registry/core/endpoint"
	"k8s.io/kubernetes/pkg/registry/core/event"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/namespace"
	"k8s.io/kubernetes/pkg/registry/core/node"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolume"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/pod"
	"k8s.io/kubernetes/pkg/registry/core/podtemplate"
	"k8s.io/kubernetes/pkg/registry/core/replicationcontroller"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/secret"
	"k8s.io/kubernetes/pkg/registry/core/service"
	"k8s.io/kubernetes/pkg/registry/core/serviceaccount"
	"k8s.io/kubernetes/pkg/registry/discovery/endpointslice"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/flowschema"
	"k8s.io/kubernetes/pkg/registry/flowcontrol/prioritylevelconfiguration"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/ingressclass"
	"k8s.io/kubernetes/pkg/registry/networking/ipaddress"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/networking/servicecidr"
	"k8s.io/kubernetes/pkg/registry/node/runtimeclass"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
	"k8s.io/kubernetes/pkg/registry/resource/deviceclass"
	"k8s.io/kubernetes/pkg/registry/resource/devicetaintrule"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaim"
	"k8s.io/kubernetes/pkg/registry/resource/resourceclaimtemplate"
	"k8s.io/kubernetes/pkg/registry/resource/resourceslice"
	"k8s.io/kubernetes/pkg/registry/scheduling/priorityclass"
	"k8s.io/kubernetes/pkg/registry/storage/csidriver"
	"k8s.io/kubernetes/pkg/registry/storage/csinode"
	"k8s.io/kubernetes/pkg/registry/storage/csistoragecapacity"
	"k8s.io/kubernetes/pkg/registry/storage/storageclass"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattachment"
	"k8s.io/kubernetes/pkg/registry/storage/volumeattributesclass"
	"k8s.io/kubernetes/pkg/registry/storagemigration/storagemigration"
)

// builtInList holds every stable kind that can be applied, the preferred version of a kind first.
// No alpha or beta API is served by default in any target version.
var builtInList = sync.OnceValue(func() []*builtIn {
	return []*builtIn{
		kubernetes.kind("v1", "ConfigMap", "configmaps", configmap.Strategy),
		kubernetes.kind("v1", "Endpoints", "endpoints", endpoint.Strategy),
		kubernetes.kind("v1", "Event", "events", event.Strategy),
		kubernetes.kind("v1", "LimitRange", "limitranges", limitrange.Strategy),
		kubernetes.kind("v1", "Namespace", "namespaces", namespace.Strategy),
		kubernetes.kind("v1", "Node", "nodes", node.Strategy),
		kubernetes.kind("v1", "PersistentVolume", "persistentvolumes", persistentvolume.Strategy),
		kubernetes.kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", persistentvolumeclaim.Strategy),
		kubernetes.kind("v1", "Pod", "pods", pod.Strategy),
		kubernetes.kind("v1", "PodTemplate", "podtemplates", podtemplate.Strategy),
		kubernetes.kind("v1", "ReplicationController", "replicationcontrollers", replicationcontroller.Strategy),
		kubernetes.kind("v1", "ResourceQuota", "resourcequotas", resourcequota.Strategy),
		kubernetes.kind("v1", "Secret", "secrets", secret.Strategy),
		kubernetes.kind("v1", "Service", "services", service.Strategy),
		kubernetes.kind("v1", "ServiceAccount", "serviceaccounts", serviceaccount.Strategy),
		kubernetes.kind("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy", "mutatingadmissionpolicies", mutatingadmissionpolicy.NewStrategy(nil, anyResource)),
		kubernetes.kind("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", mutatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource)),
		kubernetes.kind("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", mutatingwebhookconfiguration.Strategy),
		kubernetes.kind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", validatingadmissionpolicy.NewStrategy(nil, anyResource)),
		kubernetes.kind("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", validatingadmissionpolicybinding.NewStrategy(nil, nil, anyResource)),
		kubernetes.kind("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", validatingwebhookconfiguration.Strategy),
		kubernetes.kind("apps/v1", "ControllerRevision", "controllerrevisions", controllerrevision.Strategy),
		kubernetes.kind("apps/v1", "DaemonSet", "daemonsets", daemonset.Strategy),
		kubernetes.kind("apps/v1", "Deployment", "deployments", deployment.Strategy),
		kubernetes.kind("apps/v1", "ReplicaSet", "replicasets", replicaset.Strategy),
		kubernetes.kind("apps/v1", "StatefulSet", "statefulsets", statefulset.Strategy),
		kubernetes.kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", horizontalpodautoscaler.Strategy),
		kubernetes.kind("autoscaling/v1", "HorizontalPodAutoscaler", "horizontalpodautoscalers", horizontalpodautoscaler.Strategy),
		kubernetes.kind("batch/v1", "CronJob", "cronjobs", cronjob.Strategy),
		kubernetes.kind("batch/v1", "Job", "jobs", job.Strategy),
		kubernetes.kind("certificates.k8s.io/v1", "CertificateSigningRequest", "certificatesigningrequests", certificates.Strategy),
		kubernetes.kind("certificates.k8s.io/v1", "ClusterTrustBundle", "clustertrustbundles", clustertrustbundle.Strategy),
		kubernetes.kind("certificates.k8s.io/v1", "PodCertificateRequest", "podcertificaterequests", podcertificaterequest.NewStrategy()),
		kubernetes.kind("coordination.k8s.io/v1", "Lease", "leases", lease.Strategy),
		kubernetes.kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", endpointslice.Strategy),
		kubernetes.kind("events.k8s.io/v1", "Event", "events", event.Strategy),
		kubernetes.kind("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "flowschemas", flowschema.Strategy),
		kubernetes.kind("flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", "prioritylevelconfigurations", prioritylevelconfiguration.Strategy),
		kubernetes.kind("networking.k8s.io/v1", "IPAddress", "ipaddresses", ipaddress.Strategy),
		kubernetes.kind("networking.k8s.io/v1", "Ingress", "ingresses", ingress.Strategy),
		kubernetes.kind("networking.k8s.io/v1", "IngressClass", "ingressclasses", ingressclass.Strategy),
		kubernetes.kind("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", networkpolicy.Strategy),
		kubernetes.kind("networking.k8s.io/v1", "ServiceCIDR", "servicecidrs", servicecidr.Strategy),
		kubernetes.kind("node.k8s.io/v1", "RuntimeClass", "runtimeclasses", runtimeclass.Strategy),
		kubernetes.kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", poddisruptionbudget.Strategy),
		kubernetes.kind("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles", clusterrole.Strategy),
		kubernetes.kind("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "clusterrolebindings", clusterrolebinding.Strategy),
		kubernetes.kind("rbac.authorization.k8s.io/v1", "Role", "roles", role.Strategy),
		kubernetes.kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", rolebinding.Strategy),
		kubernetes.kind("resource.k8s.io/v1", "DeviceClass", "deviceclasses", deviceclass.Strategy),
		kubernetes.kind("resource.k8s.io/v1", "DeviceTaintRule", "devicetaintrules", devicetaintrule.Strategy),
		kubernetes.kind("resource.k8s.io/v1", "ResourceClaim", "resourceclaims", resourceclaim.NewStrategy(adminNamespaces{}, nil)),
		kubernetes.kind("resource.k8s.io/v1", "ResourceClaimTemplate", "resourceclaimtemplates", resourceclaimtemplate.NewStrategy(adminNamespaces{})),
		kubernetes.kind("resource.k8s.io/v1", "ResourceSlice", "resourceslices", resourceslice.Strategy),
		kubernetes.kind("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", priorityclass.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "CSIDriver", "csidrivers", csidriver.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "CSINode", "csinodes", csinode.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities", csistoragecapacity.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "StorageClass", "storageclasses", storageclass.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "VolumeAttachment", "volumeattachments", volumeattachment.Strategy),
		kubernetes.kind("storage.k8s.io/v1", "VolumeAttributesClass", "volumeattributesclasses", volumeattributesclass.Strategy),
		kubernetes.kind("storagemigration.k8s.io/v1", "StorageVersionMigration", "storageversionmigrations", storagemigration.Strategy),
		extensions.kind("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", customresourcedefinition.NewStrategy(extensions.scheme())),
		aggregator.kind("apiregistration.k8s.io/v1", "APIService", "apiservices", apiservice.NewStrategy(aggregator.scheme())),
	}
})
