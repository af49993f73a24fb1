package patch

import (
	"slices"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// trace leads from a patched object to the patch that wrote a field, else to its base.
type trace struct {
	// entry is the item of resources, or the step's input.
	entry *yamlfile.Document
	// earlier is set where the object came from an earlier step.
	earlier step.Trace
	writes  []write
	check   step.Check
}

// write is a patch that was tried.
type write struct {
	*patch
	// applied is not set where the source was missing.
	applied bool
	// unknown is set where the cluster may give it another value.
	unknown bool
}

// Origin returns the last patch that wrote a field. One that was skipped explains a field that is absent.
func (t *trace) Origin(path fieldpath.Path) step.Origin {
	origin := t.unpatched(path)
	_, inBase := path.Get(t.entry.Map()["base"])
	placed := inBase
	for _, w := range t.writes {
		related, covers := w.reaches(path)
		if !related {
			continue
		}
		merges := w.Policy.MergeOptions != nil || mergePolicies[w.Policy.To] != nil
		keepsBase := merges && inBase
		switch {
		case covers && w.applied && !keepsBase:
			origin = w.origin()
			placed = true
		case !placed && (covers || t.earlier == nil) && len(path) > 0:
			// A skipped patch, or one that made this map on its way to a field inside.
			unknown := origin.Unknown
			origin = w.origin()
			origin.Unknown = unknown
			placed = w.applied
		}
		origin.Unknown = origin.Unknown || w.unknown
	}
	return origin
}

func (t *trace) unpatched(path fieldpath.Path) step.Origin {
	if t.earlier != nil {
		return t.earlier.Origin(path)
	}
	at := fieldpath.New("base").Join(path)
	return step.Origin{Value: t.entry.Place(at), Label: t.entry.KeyPlace(at)}
}

// reaches reports whether the patch's target is on one way with a path, and whether it is the path or leads to it.
func (w write) reaches(path fieldpath.Path) (related, covers bool) {
	segments := w.targetSegments
	if segments == nil {
		return false, false
	}
	for i := range min(len(segments), len(path)) {
		segment := segments[i]
		sameIndex := segment.Type == xpfieldpath.SegmentIndex && path[i].IsIndex && int(segment.Index) == path[i].Index
		sameKey := segment.Type == xpfieldpath.SegmentField && !path[i].IsIndex && segment.Field == path[i].Key
		if !sameIndex && !sameKey && segment.Field != "*" {
			return false, false
		}
	}
	return true, len(segments) <= len(path)
}

func (w write) origin() step.Origin {
	return step.Origin{Value: w.targetPlace(), Label: w.targetPlace(), Format: w.formatPlace(), Computed: true}
}

// formatPlace returns where the patch's last format string stands, if it has one.
func (p *patch) formatPlace() source.Place {
	for _, t := range slices.Backward(p.Transforms) {
		if t.Type == "string" && t.String != nil && t.String.Type == "Format" {
			return place(t.doc, "string", "fmt")
		}
	}
	if p.combines {
		return place(p.doc, "combine", "string", "fmt")
	}
	return source.Place{}
}

// NamePlace returns where the entry is named.
func (t *trace) NamePlace() source.Place {
	if t.earlier != nil {
		return t.earlier.NamePlace()
	}
	return place(t.entry, "name")
}

// ReadyPlace returns where the entry's readiness checks are, or else its start.
func (t *trace) ReadyPlace() source.Place { return place(t.entry, "readinessChecks") }

// Check says how the entry decides its readiness.
func (t *trace) Check() step.Check { return t.check }
