package lifecycle

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/internal/simulate/inputs"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

// Neighbour is a second XR with the same spec.
type Neighbour struct {
	// Who is a phrase such as "a second XR in the same namespace".
	Who   string
	Input renderer.Input
}

// NeighboursOf returns an XR of another name and, where their objects could meet, a namesake in another namespace.
func NeighboursOf(first *simulate.Render) []Neighbour {
	in := first.Input
	in.Second = true
	if in.Metadata != nil {
		// The rest, such as the UID, is the first XR's own.
		in.Metadata = renderer.Object{"labels": in.Metadata["labels"], "annotations": in.Metadata["annotations"]}
		maps.DeleteFunc(in.Metadata, func(_ string, value any) bool { return value == nil })
	}
	renamed := Neighbour{Who: "a second XR", Input: in}
	renamed.Input.Name = otherName(cmp.Or(in.Name, inputs.DefaultName))
	if in.Namespace != "" {
		renamed.Who += " in the same namespace"
	}
	isOutside := func(o *simulate.Object) bool { return o.Wrapped != nil || o.Namespace() != in.Namespace }
	reachesOut := in.Namespace != "" && slices.ContainsFunc(first.Objects(), isOutside)
	isClaim := first.Module.XRD.ClaimKind() != "" && !in.Unclaimed
	if !reachesOut && !isClaim {
		return []Neighbour{renamed}
	}
	moved := Neighbour{Who: "an XR of the same name in another namespace", Input: in}
	moved.Input.Namespace = otherName(cmp.Or(in.Namespace, inputs.DefaultNamespace))
	return []Neighbour{renamed, moved}
}

// otherName differs at both ends, so that it still does when it is cut short or split.
func otherName(name string) string {
	other := []byte(name)
	for i, c := range other {
		if c >= 'a' && c <= 'z' {
			other[i] = 'a' + (c-'a'+1)%26
		}
	}
	if string(other) == name {
		return "n" + name
	}
	return string(other)
}

func (p *player) addNeighbours(first *simulate.Render) {
	for _, neighbour := range NeighboursOf(first) {
		if neighbour.Input.Name != first.Input.Name || !p.isSingleton {
			p.addNeighbour(first, neighbour.Input, neighbour.Who)
		}
	}
}

func (p *player) addNeighbour(first *simulate.Render, in renderer.Input, who string) {
	// An XRD may admit only one name.
	if p.Gate().Editor(in) == nil {
		return
	}
	second := p.reconcile(first, in)
	clashes := p.withoutChosen(clashesOf(first, second), first, in)
	if p.tellSingleton(first, second, clashes, who) {
		return
	}
	for _, c := range clashes {
		f := finding.About(c.object, c.path, "%s %s", who, c.message)
		f.Cause = ""
		p.tell(c.rule, f, Step{first, c.object.Key}, Step{second, c.object.Key})
	}
}

// fewClashes is how many shared objects are still told one by one, as slips.
const fewClashes = 5

// tellSingleton reports, once and as a notice, an API that makes no use of the XR's name, or whose
// objects mostly make none. Like an operator's installation, it is written to exist once.
func (p *player) tellSingleton(first, second *simulate.Render, clashes []clash, who string) bool {
	shared := slices.DeleteFunc(slices.Clone(clashes), func(c clash) bool { return c.rule != RuleSharedObject })
	if len(shared) == 0 || first.Input.Name == second.Input.Name {
		return false
	}
	why := "nothing that is rendered depends on the XR's name"
	if !reflect.DeepEqual(first.Result.Resources, second.Result.Resources) {
		if len(shared) <= fewClashes || 2*len(shared) <= len(first.Objects()) {
			return false
		}
		why = fmt.Sprintf("%d of the %d objects are the same for every XR", len(shared), len(first.Objects()))
	}
	if !p.isSingleton {
		p.tell(RuleSharedObject, lint.Finding{
			Place: shared[0].object.Place(shared[0].path), Severity: lint.Notice,
			Message: fmt.Sprintf("%s, so %s would clash with the first, as in %s", why, who, shared[0].object),
			Remedy:  "if only one XR is meant to exist, there is nothing to do; otherwise put the XR's name into the objects' names and labels",
		})
	}
	p.isSingleton = true
	return true
}
