package artifact

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/publish/internal/modpack"
)

// installation is what a cluster must be told, beside the Configuration's reference.
type installation struct {
	configurationName string
	// functionPackage is empty where only Crossplane can choose the version.
	functionName, functionPackage string
	// cueRegistry is the function's CUE_REGISTRY. It is empty where the function needs no registry.
	cueRegistry string
	// unrouted lists the modules that cueRegistry does not lead to.
	unrouted []string
}

// routes returns a CUE_REGISTRY that finds the module and its dependencies where the publisher found them.
// The module's own registry is the catch-all, so that it serves its siblings too.
func routes(l *Layout, dependencies modpack.Pinned) (cueRegistry string, unrouted []string) {
	own := route(l.cueRegistry, l.Version)
	if own == "" {
		own, unrouted = "none", []string{l.Version.String()}
	}
	var entries []string
	for _, dependency := range dependencies {
		switch prefix := route("", dependency.Version); {
		case prefix == "":
			unrouted = append(unrouted, dependency.Version.String())
		case prefix != own:
			entries = append(entries, dependency.Version.BasePath()+"="+prefix)
		}
	}
	return strings.Join(append(slices.Compact(entries), own), ","), unrouted
}

type manifest struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   named  `json:"metadata"`
	Spec       any    `json:"spec"`
}

type named struct {
	Name string `json:"name"`
}

type packageSpec struct {
	Package       string  `json:"package"`
	PullSecrets   []named `json:"packagePullSecrets,omitempty"`
	RuntimeConfig named   `json:"runtimeConfigRef,omitzero"`
}

// Manifests returns the YAML that installs the release. role is a ClusterRole's YAML, or nil.
// pullSecret names a Secret of type kubernetes.io/dockerconfigjson in Crossplane's namespace, or is "".
func (r *Release) Manifests(role []byte, pullSecret string) ([]byte, error) {
	var secrets []named
	if pullSecret != "" {
		if len(validation.IsDNS1123Subdomain(pullSecret)) > 0 {
			return nil, fmt.Errorf("%q is not a valid name for a Secret", pullSecret)
		}
		secrets = []named{{pullSecret}}
	}
	var objects []any
	function := packageSpec{Package: r.install.functionPackage, PullSecrets: secrets}
	if r.install.cueRegistry != "" {
		function.RuntimeConfig = named{r.install.functionName}
		objects = append(objects, manifest{"pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", function.RuntimeConfig, r.install.runtimeConfig(pullSecret)})
	}
	if function.Package != "" {
		objects = append(objects, manifest{xpkg.APIVersion, xpkg.KindFunction, named{r.install.functionName}, function})
	}
	configuration := packageSpec{Package: r.Record.Configuration.Ref, PullSecrets: secrets}
	objects = append(objects, manifest{xpkg.APIVersion, xpkg.KindConfiguration, named{r.install.configurationName}, configuration})
	stream, err := xpkg.Marshal(objects...)
	if err != nil {
		return nil, err
	}

	var out bytes.Buffer
	for _, remark := range r.install.remarks(pullSecret) {
		fmt.Fprintf(&out, "# %s\n", remark)
	}
	if len(role) > 0 {
		fmt.Fprintf(&out, "%s---\n", role)
	}
	return append(out.Bytes(), stream...), nil
}

func (i installation) remarks(pullSecret string) []string {
	var remarks []string
	if pullSecret == "" {
		remarks = append(remarks, "These need a registry that anyone may read. For a private one, pass --pull-secret NAME.")
	}
	if i.cueRegistry != "" {
		remarks = append(remarks, "Other modules may share the Function: keep their entries in its CUE_REGISTRY.")
	}
	if len(i.unrouted) > 0 {
		remarks = append(remarks, "CUE_REGISTRY does not lead to "+modpack.Listing(i.unrouted)+": give the function your registry configuration file.")
	}
	if i.functionName != "" && i.functionPackage == "" {
		remarks = append(remarks, fmt.Sprintf("Crossplane installs the Function. Then set its spec.runtimeConfigRef.name to %s.", i.functionName))
	}
	return remarks
}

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

func (i installation) runtimeConfig(pullSecret string) (spec runtimeSpec) {
	container := corev1.Container{Name: "package-runtime", Env: []corev1.EnvVar{{Name: "CUE_REGISTRY", Value: i.cueRegistry}}}
	pod := &spec.DeploymentTemplate.Spec.Template.Spec
	if pullSecret != "" {
		const volume, folder = "registry-login", "/registry-login"
		container.Env = append(container.Env, corev1.EnvVar{Name: "DOCKER_CONFIG", Value: folder})
		container.VolumeMounts = []corev1.VolumeMount{{Name: volume, MountPath: folder, ReadOnly: true}}
		pod.Volumes = []corev1.Volume{{Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{
			SecretName: pullSecret, Items: []corev1.KeyToPath{{Key: corev1.DockerConfigJsonKey, Path: "config.json"}},
		}}}}
	}
	pod.Containers = []corev1.Container{container}
	return spec
}
