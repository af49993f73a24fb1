package function

// The type of a pipeline step's input. It is cuefn's, so that existing Compositions work.
const (
	InputAPIVersion = "cuefn.meigma.io/v1beta1"
	InputKind       = "Input"
)

// Input is the input of the function's step in a Composition.
type Input struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Module is path@version.
	Module string `json:"module"`
	// ExpectedDigest is the digest that the module's OCI manifest must have.
	ExpectedDigest string `json:"expectedDigest,omitempty"`
	// DependencyDigests does the same for the module's dependencies, by path@version.
	// If it is set, it must list exactly those of cue.mod/module.cue.
	DependencyDigests map[string]string `json:"dependencyDigests,omitempty"`
}
