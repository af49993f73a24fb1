package artifact

import (
	"bytes"
	"fmt"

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
	if r.install.functionName != "" {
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
