package contract

// Kind is one entry of a module's #Kinds: a custom kind that the module composes.
type Kind struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Plural  string `json:"plural"`
	Version string `json:"version"`
	// ServedVersions defaults to Version alone.
	ServedVersions []string `json:"servedVersions,omitempty"`
	// Scope defaults to ScopeNamespaced.
	Scope string `json:"scope,omitempty"`
	// InstalledBy holds keys of out.resources. Objects of the kind wait until those are ready.
	// In CUE, a single key needs no list.
	InstalledBy []string `json:"installedBy,omitempty"`
	// WaitUntilServed makes objects of the kind wait until the cluster has a CRD that serves their version.
	WaitUntilServed bool `json:"waitUntilServed,omitempty"`
	// Cede holds paths in the kind's rendered CRD, such as spec.versions, that another manager may take over.
	Cede []string `json:"cede,omitempty"`
	// Readiness gives objects of the kind their hint where the author gives none.
	Readiness *Readiness `json:"readiness,omitempty"`
}

// Readiness is a condition, or a dotted path and the value that it must have.
type Readiness struct {
	Condition *Condition `json:"condition,omitempty"`
	Path      string     `json:"path,omitempty"`
	Equals    any        `json:"equals,omitempty"`
}

// Condition names an entry of status.conditions. Status defaults to "True".
type Condition struct {
	Type   string `json:"type"`
	Status string `json:"status,omitempty"`
}

// Requires is a module's #Requires: what must exist in the cluster, made by someone else.
type Requires struct {
	// Providers and Configurations are the release's dependencies, and have the CRDs of what the module composes.
	Providers      []RequiredPackage `json:"providers,omitempty"`
	Configurations []RequiredPackage `json:"configurations,omitempty"`

	CRDs                   []RequiredCRD    `json:"crds,omitempty"`
	Secrets                []RequiredObject `json:"secrets,omitempty"`
	ConfigMaps             []RequiredObject `json:"configMaps,omitempty"`
	Services               []RequiredObject `json:"services,omitempty"`
	ServiceAccounts        []RequiredObject `json:"serviceAccounts,omitempty"`
	PersistentVolumeClaims []RequiredObject `json:"persistentVolumeClaims,omitempty"`
	// Containers says what must reach the processes that the module runs.
	Containers []RequiredContainer `json:"containers,omitempty"`
}

// RequiredPackage is a Crossplane package.
type RequiredPackage struct {
	// Package is the OCI repository, with no tag.
	Package string `json:"package"`
	// Version is a version, a semantic version range or a digest.
	Version string `json:"version"`
}

// RequiredContainer is what the containers of a name, an image pattern or both must be given.
type RequiredContainer struct {
	Name  string        `json:"name,omitempty"`
	Image string        `json:"image,omitempty"`
	Env   []string      `json:"env,omitempty"`
	Args  *RequiredArgs `json:"args,omitempty"`
}

// RequiredArgs lists flags. Accepted, unless it is nil, holds every flag that the program parses.
type RequiredArgs struct {
	Required []string `json:"required,omitempty"`
	Accepted []string `json:"accepted,omitempty"`
}

// RequiredCRD is a custom kind that must be served, in any version where Version is empty.
type RequiredCRD struct {
	Group   string `json:"group"`
	Kind    string `json:"kind"`
	Version string `json:"version,omitempty"`
}

// RequiredObject is an object that must exist, by default in the composite's namespace.
// Name may hold the wildcard *, for names that a composite chooses.
type RequiredObject struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace,omitempty"`
	Keys      []string `json:"keys,omitempty"`
}

// Pipeline is a module's #Pipeline: the other steps of its Composition.
type Pipeline struct {
	// EnvironmentConfigs are merged, by name and in order, into out.input.environment.
	EnvironmentConfigs []string `json:"environmentConfigs,omitempty"`
	Before             []Step   `json:"before,omitempty"`
	After              []Step   `json:"after,omitempty"`
}

// Step runs another function before or after the module.
type Step struct {
	Step string `json:"step"`
	// Package is the function's OCI repository, with no tag.
	Package string `json:"package"`
	// Version is a semantic version range or a digest.
	Version string         `json:"version"`
	Input   map[string]any `json:"input,omitempty"`
}
