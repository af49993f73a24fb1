package functionimage

import (
	_ "embed"
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/function"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
)

// InputCRD is the CustomResourceDefinition of function.Input, as YAML.
//
//go:embed input.crd.yaml
var InputCRD string

// InputGroup returns an API group that only the Function of this name uses.
//
// A CRD belongs to one package. Of two Functions that ship the same one, Crossplane never starts the second,
// and a cluster may well hold several of ours, and cuefn's. The function itself accepts an input of any group.
func InputGroup(functionName string) string { return functionName + ".cuefn.meigma.io" }

func (o Options) stream() (xpkg.Stream, error) {
	meta, err := o.Meta.Document()
	if err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(InputCRD), &crd); err != nil {
		return nil, err
	}
	if o.InputGroup != "" {
		crd.Name, crd.Spec.Group = crd.Spec.Names.Plural+"."+o.InputGroup, o.InputGroup
	}
	return xpkg.Marshal(meta, crd)
}

// Input is what a Function package says of its input.
type Input struct {
	APIVersion string
	// PinsDependencies is false for cuefn's function, which refuses an input with dependencyDigests.
	PinsDependencies bool
}

// ReadInput reads the input's CRD from a Function package. One that ships none is taken to be ours.
func ReadInput(stream xpkg.Stream) (Input, error) {
	if err := stream.Decode(xpkg.KindFunction, &xpkg.MetaDocument{}); err != nil {
		return Input{}, errors.New("it is not a Function package")
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if stream.Decode("CustomResourceDefinition", &crd) != nil {
		return Input{APIVersion: function.InputAPIVersion, PinsDependencies: true}, nil
	}
	for _, version := range crd.Spec.Versions {
		if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		fields := version.Schema.OpenAPIV3Schema.Properties
		if _, ok := fields["expectedDigest"]; ok {
			_, pins := fields["dependencyDigests"]
			return Input{APIVersion: crd.Spec.Group + "/" + version.Name, PinsDependencies: pins}, nil
		}
	}
	return Input{}, errors.New("it is another function: its input takes no CUE module")
}
