package patch

import (
	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// Outline is a step's valid input, with its defaults and with patch sets expanded. It is for translators.
type Outline struct {
	// Environment holds the patches between the XR and the environment, which run first.
	Environment []Copy
	Entries     []Entry
}

// Entry is one of a step's resources.
type Entry struct {
	Name  string
	Place source.Place
	// Base is nil where an earlier step composes the resource.
	Base    step.Object
	Patches []Copy
	Checks  []ReadinessCheck
	// Connection is the place of its connectionDetails, or zero.
	Connection source.Place
}

// Party is an object that patches read or write.
type Party side

// The parties.
const (
	Composite   = Party(composite)
	Composed    = Party(composed)
	Environment = Party(environment)
)

// Copy is a patch of any type.
type Copy struct {
	Place    source.Place
	From, To Party
	Sources  []string
	// Combine is the format that joins the sources, or nil.
	Combine    *string
	Transforms []Transform
	Target     string
	Required   bool
	// Merge is nil where the value replaces the target.
	Merge *xpfieldpath.MergeOptions
}

// Outline describes the step.
func (s *Step) Outline() Outline {
	var outline Outline
	for i := range s.Environment.Patches {
		outline.Environment = append(outline.Environment, s.Environment.Patches[i].outline())
	}
	for _, r := range s.Resources {
		entry := Entry{Name: r.Name, Place: r.doc.Place(nil), Base: r.Base, Checks: r.ReadinessChecks}
		for _, p := range r.expanded {
			entry.Patches = append(entry.Patches, p.outline())
		}
		if len(r.ConnectionDetails) > 0 {
			entry.Connection = place(r.doc, "connectionDetails")
		}
		outline.Entries = append(outline.Entries, entry)
	}
	return outline
}

func (p *patch) outline() Copy {
	c := Copy{
		Place: p.doc.Place(nil), From: Party(p.from), To: Party(p.to), Sources: p.sources(),
		Transforms: p.Transforms, Target: p.target(), Required: p.required(), Merge: p.mergeOptions(),
	}
	if p.combines {
		c.Combine = &p.Combine.String.Format
	}
	return c
}
