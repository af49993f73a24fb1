package artifact

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// runtimeSpec is the spec of a DeploymentRuntimeConfig.
type runtimeSpec struct {
	DeploymentTemplate struct {
		Spec struct {
			// Selector is required here, and filled in by Crossplane.
			Selector struct{} `json:"selector"`
			Template struct {
				Spec corev1.PodSpec `json:"spec"`
			} `json:"template"`
		} `json:"spec"`
	} `json:"deploymentTemplate"`
}

// runtimeConfig meets the restricted Pod Security Standard. The function sizes itself by the memory limit.
// The user is left to Crossplane, which sets it for the pod.
func (i installation) runtimeConfig(pullSecret string) runtimeSpec {
	var spec runtimeSpec
	pod := &spec.DeploymentTemplate.Spec.Template.Spec
	pod.Containers = []corev1.Container{{
		Name: "package-runtime",
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("256Mi")},
			Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")},
		},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			ReadOnlyRootFilesystem:   new(true),
			RunAsNonRoot:             new(true),
			SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
	}}
	if i.cueRegistry == "" {
		return spec
	}

	container := &pod.Containers[0]
	container.Env = []corev1.EnvVar{{Name: "CUE_REGISTRY", Value: i.cueRegistry}}
	mount := func(volume, variable string, readOnly bool, source corev1.VolumeSource) {
		container.Env = append(container.Env, corev1.EnvVar{Name: variable, Value: "/" + volume})
		container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: "/" + volume, ReadOnly: readOnly})
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: source})
	}
	// Twice the function's default --max-cache-size, since it prunes after it has fetched.
	mount("cache", "CUE_CACHE_DIR", false, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{SizeLimit: new(resource.MustParse("2Gi"))}})
	if pullSecret != "" {
		mount("registry-login", "DOCKER_CONFIG", true, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: pullSecret, Items: []corev1.KeyToPath{{Key: corev1.DockerConfigJsonKey, Path: "config.json"}},
		}})
	}
	return spec
}
