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
}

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
