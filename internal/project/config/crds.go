package config

// CRDs lists sources of CRDs.
type CRDs struct {
	Paths    []string `json:"paths" doc:"Files and folders of CRDs or XRDs, relative to this file."`
	Packages []string `json:"packages" doc:"OCI references of Crossplane packages."`
}
