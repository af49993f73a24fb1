package lint

import "github.com/cuegate/cuegate/internal/data/source"

// Report is the outcome of a check. Its findings are sorted by place, with one for each cause.
type Report struct {
	// Version is the version of the JSON form.
	Version  int            `json:"version"`
	Findings []Finding      `json:"findings"`
	Modules  []ModuleReport `json:"modules"`
	// Root is the absolute folder that files are relative to: the git root, where there is one.
	Root string `json:"-"`
	// Inputs is what the workers have read, for `check --watch`. It is empty without Options.Worker.
	Inputs source.Record `json:"-"`
}

// ModuleReport says what was checked of one module.
type ModuleReport struct {
	// Module is the CUE module's path, or a bundle's name.
	Module string `json:"module"`
	// Dir is relative to the report's root.
	Dir      string `json:"dir"`
	Fixtures int    `json:"fixtures"`
	// Objects counts the distinct objects that were checked.
	Objects int `json:"objects"`
	// Unchecked counts the others: those that had no usable CRD. No setting hides it.
	Unchecked int `json:"unchecked,omitempty"`
	// Inputs counts the generated inputs that were tried.
	Inputs int `json:"inputs"`
	// Results has an entry for each fixture that was run.
	Results  []FixtureResult `json:"results,omitempty"`
	Coverage *Coverage       `json:"coverage,omitempty"`
	// Changes is set where the module was reviewed against a base.
	Changes *Changes `json:"changes,omitempty"`

	// IsComposition is set for an ordinary Composition, and for an XRD that has none.
	IsComposition bool `json:"-"`
	// Role is the ClusterRole that lets Crossplane compose the kinds that were seen, as YAML.
	// It is nil where Crossplane's default RBAC covers them all.
	Role []byte `json:"-"`
	// CustomKinds lists the third parties' kinds that the API declares or was seen to compose, as Kind.group.
	CustomKinds []string `json:"-"`
	// Dependencies is what a release must bring with it.
	Dependencies Dependencies `json:"-"`
	// CannotUpgrade is set where Crossplane refuses the step from the base's XRD to this one.
	CannotUpgrade bool `json:"-"`
	// LacksEnvironment is set where the module renders only with an environment, and no step supplies one.
	LacksEnvironment bool `json:"-"`
	// Added lists the fixtures that Options.Add wrote.
	Added []string `json:"-"`
}

// Dependencies is what a module was seen to compose that a cluster lacks until a package brings it.
type Dependencies struct {
	// Nested lists the absolute folders of the tree's modules whose XRs it composes.
	Nested []string
	// Managed lists the CRDs of its managed resources, as PLURAL.GROUP. Guessed lists those of them that were not found.
	Managed, Guessed []string
}

// Entry is a module or a bundle that a check would read. Its paths are relative to the git root.
type Entry struct {
	Dir string `json:"dir"`
	// Module is the CUE module's path. It is "" for a bundle, and where module.cue cannot be read.
	Module string `json:"module"`
	// Bundle is a ServiceBundle's file.
	Bundle string `json:"bundle,omitempty"`
	// File holds an ordinary Composition, or an XRD that has none. Module is then its name.
	File string `json:"file,omitempty"`
}

// FixtureResult says how one fixture fared.
type FixtureResult struct {
	Name string `json:"name"`
	// Status is "pass", "fail", "seed" or "update".
	Status      string `json:"status"`
	Description string `json:"-"`
}

// Coverage lists what no fixture exercises.
type Coverage struct {
	Resources  []string `json:"resources"`
	Fields     []string `json:"fields"`
	EnumValues []string `json:"enumValues"`
}

// Changes is what a change does to a module's API and objects. It holds no secret value.
type Changes struct {
	// State is "added" or "removed" for a whole module, else "changed" or "unchanged".
	State string `json:"state"`
	// Bump is the version step that the change needs: "none", "patch", "minor" or "major".
	Bump    string         `json:"bump"`
	API     []APIChange    `json:"api"`
	Objects []ObjectChange `json:"objects"`
	// Destructive is set where the change can lose data or a cloud resource and nobody has accepted
	// that, whatever severity is configured.
	Destructive bool `json:"destructive,omitempty"`
}

// APIChange is one difference between two versions of an XRD.
type APIChange struct {
	Path        string `json:"path"`
	Description string `json:"description"`
	Breaking    bool   `json:"breaking"`
}

// ObjectChange is what happens to the object under one resource key.
type ObjectChange struct {
	// Action is "created", "changed" or "deleted".
	Action   string        `json:"action"`
	Resource string        `json:"resource"`
	Kind     string        `json:"kind"`
	Name     string        `json:"name"`
	Fixture  string        `json:"fixture,omitempty"`
	Fields   []FieldChange `json:"fields,omitempty"`
	// Risk is the worst that happens to what is live, in any XR: one of Risks, or "".
	Risk string `json:"risk,omitempty"`
}

// What a change can do to what is live.
const (
	// Destroyed: data or an external resource may be deleted.
	Destroyed = "destroyed"
	// Stranded: it is left behind, with nothing to manage it.
	Stranded = "stranded"
	// Unreplaced: only a replacement could take the change, so it stays as it is, unsynced.
	Unreplaced = "needs-replacement"
)

// Risks lists them, worst first.
var Risks = []string{Destroyed, Stranded, Unreplaced}

// FieldChange gives a field's two values as one-line text; "" means absent.
type FieldChange struct {
	Path string `json:"path"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// Count returns the number of findings of one severity.
func (r *Report) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}
