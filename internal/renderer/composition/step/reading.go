package step

import (
	"strings"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
)

// The paths of a request that reads start with.
var (
	CompositePath   = []string{"observed", "composite", "resource"}
	ObservedPath    = []string{"observed", "resources"}
	EnvironmentPath = []string{"context", EnvironmentKey}
	RequiredPath    = []string{"requiredResources"}
	// VolatilePath stands for the clock and for randomness, and NetworkPath for a name server's answer.
	VolatilePath = []string{"\x00volatile"}
	NetworkPath  = []string{"\x00network"}
)

// Reading is what the steps' inputs tell with no render.
type Reading struct {
	Hints renderer.Hints
	// Keys lists the resource names. It holds renderer.Any where some are computed.
	Keys []string
	// Conditions has, for each key that a step spells out or computes, the paths of the request that decide whether it is composed.
	Conditions map[string][]string
	Reads      []Read
	Writes     []Write
	// Overwrites lists the patches whose field a later patch replaces, if that one applies.
	Overwrites []Overwrite
	// Defaults lists the reads that are replaced by something else where they are false or 0.
	Defaults []Read
	// ConnectionKeys lists the names of the XR's connection details. It holds renderer.Any where some are computed.
	ConnectionKeys []string
	// Comparisons lists the texts that fields are compared with.
	Comparisons []Comparison
	// Encoded lists the reads that a template encodes in base64 as they are.
	Encoded []Read
	// Formats lists the format strings that patches apply to their sources as they are.
	Formats []Format
	// WritesContext is set where a step that runs in process may put an environment into the context.
	WritesContext bool
	// Selecting lists the paths of the request that requirements may be made from.
	Selecting [][]string
	// Features lists what the inputs use that not every version of their function has.
	Features []Feature
}

// Read is one expression or patch that reads the request.
type Read struct {
	// Paths has one entry for each thing that it may read. Items of lists are renderer.Any.
	Paths [][]string
	Place source.Place
	// Certain is set where it reads nothing but Paths, and these as the request has them.
	Certain bool
	// Patch is set for a patch, a readiness check or a connection detail.
	Patch bool
	// Equals is the value that a readiness check waits for, or nil.
	Equals any
}

// Comparison is a test of whether a field of the request is one text.
type Comparison struct {
	Path  []string
	Text  string
	Place source.Place
}

// Format is a format string of a patch.
type Format struct {
	Text string
	// Values are the paths of the request that it is given.
	Values [][]string
	// Doubles is set where every number among them is a float64.
	Doubles bool
	Place   source.Place
}

// Write is a patch's target.
type Write struct {
	// Resource is the name of the composed resource, or "" for the XR.
	Resource string
	Path     []string
	Place    source.Place
	// Copies is the path of the request whose value is written as it is, or nil.
	Copies []string
	// IsText is set where the value is a string, whatever it is made from.
	IsText bool
}

// Overwrite is a pair of patches to one field of a composed resource.
type Overwrite struct {
	Resource, Field string
	Earlier, Later  source.Place
	// Sources are the paths of the request that the later one needs.
	Sources [][]string
}

// Feature is something that a function lacks in all versions before one.
type Feature struct {
	Name, Since string
	Place       source.Place
}

// Hint returns the hint for the field that a path ends in, to be added to.
func (r *Reading) Hint(path []string) *renderer.Hint {
	name := ""
	for _, key := range path {
		if key != renderer.Any {
			name = key
		}
	}
	if r.Hints.ByName == nil {
		r.Hints.ByName = map[string]*renderer.Hint{}
	}
	if r.Hints.ByName[name] == nil {
		r.Hints.ByName[name] = &renderer.Hint{}
	}
	return r.Hints.ByName[name]
}

// Segments splits one of Crossplane's field paths, such as spec.tags[team]. It returns nil for a malformed one.
func Segments(path string) []string {
	parsed, err := xpfieldpath.Parse(path)
	if err != nil {
		return nil
	}
	keys := make([]string, len(parsed))
	for i, segment := range parsed {
		keys[i] = segment.Field
		if segment.Type == xpfieldpath.SegmentIndex || segment.Field == "*" {
			keys[i] = renderer.Any
		}
	}
	return keys
}

// Spell prints a path as Crossplane's field paths are written.
func Spell(path []string) string {
	var text strings.Builder
	for i, key := range path {
		switch {
		case key == renderer.Any:
			text.WriteString("[*]")
		case strings.ContainsAny(key, "./"):
			text.WriteString("[" + key + "]")
		case i > 0:
			text.WriteString("." + key)
		default:
			text.WriteString(key)
		}
	}
	return text.String()
}

// AddKey notes a resource key, and the paths of the request that decide whether it is composed.
func (r *Reading) AddKey(key string, conditions [][]string) {
	if r.Conditions == nil {
		r.Conditions = map[string][]string{}
	}
	spelled := r.Conditions[key]
	for _, path := range conditions {
		spelled = append(spelled, Spell(path))
	}
	r.Conditions[key] = spelled
	r.Keys = append(r.Keys, key)
}
