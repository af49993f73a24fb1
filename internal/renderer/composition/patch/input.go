package patch

import (
	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// input is the function's, or the same fields of a Composition in mode: Resources.
type input struct {
	step.Header
	PatchSets   []patchSet `json:"patchSets"`
	Environment struct {
		Patches []patch `json:"patches"`
	} `json:"environment"`
	Resources []resource `json:"resources"`
	Secret    struct {
		Name      string  `json:"name"`
		Namespace string  `json:"namespace"`
		Patches   []patch `json:"patches"`
	} `json:"writeConnectionSecretToRef"`
}

type patchSet struct {
	Name    string  `json:"name"`
	Patches []patch `json:"patches"`
}

type resource struct {
	Name              string             `json:"name"`
	Base              step.Object        `json:"base"`
	Patches           []patch            `json:"patches"`
	ConnectionDetails []connectionDetail `json:"connectionDetails"`
	ReadinessChecks   []ReadinessCheck   `json:"readinessChecks"`

	doc *yamlfile.Document
	// expanded is Patches, with each patch set in the place of its name.
	expanded []*patch
}

type patch struct {
	Type         string      `json:"type"`
	PatchSetName string      `json:"patchSetName"`
	From         string      `json:"fromFieldPath"`
	To           *string     `json:"toFieldPath"`
	Combine      *combine    `json:"combine"`
	Transforms   []Transform `json:"transforms"`
	Policy       struct {
		From string `json:"fromFieldPath"`
		To   string `json:"toFieldPath"`
		// MergeOptions is what mode: Resources has for To.
		MergeOptions *xpfieldpath.MergeOptions `json:"mergeOptions"`
	} `json:"policy"`

	doc *yamlfile.Document
	// targetSegments is nil where the target is no field path.
	targetSegments xpfieldpath.Segments
	route
}

func (p *patch) target() string {
	if p.To == nil {
		return p.From
	}
	return *p.To
}

// sources returns the paths that the patch reads.
func (p *patch) sources() []string {
	if !p.combines {
		return []string{p.From}
	}
	var paths []string
	for _, variable := range p.Combine.Variables {
		paths = append(paths, variable.From)
	}
	return paths
}

// sourcePlace returns where one of sources is written.
func (p *patch) sourcePlace(index int) source.Place {
	if !p.combines {
		return place(p.doc, "fromFieldPath")
	}
	return p.doc.Place(fieldpath.New("combine", "variables").Index(index).Key("fromFieldPath"))
}

// targetPlace returns where the target is written.
func (p *patch) targetPlace() source.Place {
	if p.To == nil {
		return p.sourcePlace(0)
	}
	return place(p.doc, "toFieldPath")
}

func (p *patch) required() bool { return p.Policy.From == "Required" }

// mergeOptions returns nil where the value replaces the target.
func (p *patch) mergeOptions() *xpfieldpath.MergeOptions {
	if p.Policy.MergeOptions != nil {
		return p.Policy.MergeOptions
	}
	return mergePolicies[p.Policy.To]
}

type combine struct {
	Variables []struct {
		From string `json:"fromFieldPath"`
	} `json:"variables"`
	Strategy string `json:"strategy"`
	String   *struct {
		Format string `json:"fmt"`
	} `json:"string"`
}

// side is an object that patches read or write.
type side int

const (
	composite side = iota
	composed
	environment
)

// route is what a patch's type means.
type route struct {
	from, to side
	combines bool
}

const (
	defaultType = "FromCompositeFieldPath"
	setType     = "PatchSet"
)

// resourceRoutes has the types of a resource's patches.
var resourceRoutes = map[string]route{
	defaultType:                {from: composite, to: composed},
	"ToCompositeFieldPath":     {from: composed, to: composite},
	"FromEnvironmentFieldPath": {from: environment, to: composed},
	"ToEnvironmentFieldPath":   {from: composed, to: environment},
	"CombineFromComposite":     {from: composite, to: composed, combines: true},
	"CombineToComposite":       {from: composed, to: composite, combines: true},
	"CombineFromEnvironment":   {from: environment, to: composed, combines: true},
	"CombineToEnvironment":     {from: composed, to: environment, combines: true},
}

// environmentRoutes has the types of the patches between the XR and the environment.
var environmentRoutes = map[string]route{
	defaultType:                {from: composite, to: environment},
	"ToEnvironmentFieldPath":   {from: composite, to: environment},
	"ToCompositeFieldPath":     {from: environment, to: composite},
	"FromEnvironmentFieldPath": {from: environment, to: composite},
	"CombineFromComposite":     {from: composite, to: environment, combines: true},
	"CombineToComposite":       {from: environment, to: composite, combines: true},
}

// secretRoutes has the types of the patches that name the connection Secret.
var secretRoutes = map[string]route{
	defaultType:            {from: composite, to: composed},
	"CombineFromComposite": {from: composite, to: composed, combines: true},
}

// mergePolicies has the values of policy.toFieldPath.
var mergePolicies = map[string]*xpfieldpath.MergeOptions{
	"Replace":                       nil,
	"MergeObjects":                  {KeepMapValues: new(true)},
	"MergeObjectsAppendArrays":      {KeepMapValues: new(true), AppendSlice: new(true)},
	"ForceMergeObjects":             {},
	"ForceMergeObjectsAppendArrays": {AppendSlice: new(true)},
	// These two are deprecated.
	"MergeObject": {KeepMapValues: new(true)},
	"AppendArray": {AppendSlice: new(true)},
}

func place(doc *yamlfile.Document, keys ...string) source.Place {
	return doc.Place(fieldpath.New(keys...))
}

func item(doc *yamlfile.Document, list string, index int) *yamlfile.Document {
	return doc.Child(fieldpath.New(list).Index(index))
}
