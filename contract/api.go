// Package contract holds the module contract: the Go types of a module's declarations, and
// the CUE library that authors copy into their modules.
package contract

// The scopes of a composite, and of a declared kind.
const (
	ScopeNamespaced = "Namespaced"
	ScopeCluster    = "Cluster"
)

// API is a module's #API: the envelope of its XRD.
type API struct {
	Group          string          `json:"group"`
	Version        string          `json:"version"`
	Kind           string          `json:"kind"`
	Plural         string          `json:"plural"`
	Scope          string          `json:"scope"`
	ShortNames     []string        `json:"shortNames,omitempty"`
	Categories     []string        `json:"categories,omitempty"`
	PrinterColumns []PrinterColumn `json:"printerColumns,omitempty"`
	// MaxNameLength bounds a composite's metadata.name below Crossplane's 63.
	MaxNameLength int64 `json:"maxNameLength,omitempty"`
	// EarlierVersions are those that Version has replaced, oldest first. They have the same schema.
	EarlierVersions []EarlierVersion `json:"earlierVersions,omitempty"`
	// DefaultComposition makes the module's Composition the XRD's default.
	DefaultComposition bool `json:"defaultComposition,omitempty"`
	// DefaultCompositionUpdatePolicy is "Automatic", "Manual" or "".
	DefaultCompositionUpdatePolicy string `json:"defaultCompositionUpdatePolicy,omitempty"`
}

// EarlierVersion is a version that the API had before its present one.
type EarlierVersion struct {
	Name string `json:"name"`
	// Served defaults to true.
	Served     *bool `json:"served,omitempty"`
	Deprecated bool  `json:"deprecated,omitempty"`
	// DeprecationWarning replaces the API server's own warning. It implies Deprecated.
	DeprecationWarning string `json:"deprecationWarning,omitempty"`
}

// IsServed reports whether clients can use the version.
func (v EarlierVersion) IsServed() bool { return v.Served == nil || *v.Served }

// PrinterColumn is one more column of `kubectl get`.
type PrinterColumn struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	JSONPath    string `json:"jsonPath"`
	Description string `json:"description,omitempty"`
	Format      string `json:"format,omitempty"`
	Priority    int32  `json:"priority,omitempty"`
}

// APIVersion is the apiVersion of a composite.
func (a API) APIVersion() string { return a.Group + "/" + a.Version }

// Serves reports whether an XR may be written with an apiVersion.
func (a API) Serves(apiVersion string) bool {
	for _, earlier := range a.EarlierVersions {
		if earlier.IsServed() && apiVersion == a.Group+"/"+earlier.Name {
			return true
		}
	}
	return apiVersion == a.APIVersion()
}
