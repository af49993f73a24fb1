package renderer

import "slices"

// Object is the body of a Kubernetes object, or a part of one, as JSON has it.
type Object = map[string]any

// Input is what one call of the function knows. Rendering never changes it.
type Input struct {
	// Name and Namespace are the composite's.
	Name, Namespace string
	// Spec is the composite's spec, Crossplane's own keys included.
	Spec        Object
	Environment Object
	// Observed holds the composed objects that exist, by resource key.
	Observed map[string]Object
	// Required holds the objects that were delivered, by requirement name.
	Required map[string][]Object
	// Metadata holds the composite's labels, annotations and the like. Name and Namespace outrank it.
	Metadata Object
	// Connections holds the connection details of the observed objects, by resource key.
	Connections map[string]map[string][]byte
	// Context is what earlier steps left in the pipeline's context, apart from the Environment.
	Context Object
	// Unserved lists the kinds that Crossplane has said the cluster does not serve.
	Unserved []VersionKind

	// A CUE module is given none of what follows.

	// Status is what earlier reconciles left on the composite.
	Status Object
	// Unclaimed marks a composite that was created directly. Without it, the input of an API
	// that offers a claim is the claim's.
	Unclaimed bool
	// Complete says that the cluster has no other objects than those that are given. Without it,
	// one that is not found is unknown, and leaves a Gap.
	Complete bool
	// Tick counts reconciles. The clock and randomness give other values for each.
	Tick int
	// Second marks an XR beside another. What Crossplane makes up for it, such as the end of a claim's XR's name, differs.
	Second bool
}

// VersionKind is a kind in one version.
type VersionKind struct{ APIVersion, Kind string }

// ServedPrefix starts the name of each requirement with which the function asks whether a kind is served.
const ServedPrefix = "cuegate.dev/served/"

// RequirementName is the name of that requirement for the kind.
func (k VersionKind) RequirementName() string { return ServedPrefix + k.APIVersion + "/" + k.Kind }

// EnvironmentKey is where the pipeline's context holds the environment.
const EnvironmentKey = "apiextensions.crossplane.io/environment"

// reserved are the keys of a composite's spec that are Crossplane's, now or before v2.
var reserved = []string{
	"crossplane", "claimRef", "compositionRef", "compositionRevisionRef", "compositionRevisionSelector",
	"compositionSelector", "compositionUpdatePolicy", "environmentConfigRefs", "publishConnectionDetailsTo",
	"resourceRef", "resourceRefs", "writeConnectionSecretToRef",
}

// Reserved reports whether a key of a composite's spec is Crossplane's, and not the API's.
func Reserved(key string) bool { return slices.Contains(reserved, key) }
