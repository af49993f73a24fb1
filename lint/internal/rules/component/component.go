package component

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/registry/imagecontract"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/finding"
	"github.com/cuegate/cuegate/lint/internal/producers"
)

// demand is one entry of a component contract, in one render.
type demand struct {
	contract *imagecontract.Contract
	entry    fieldpath.Path
	// container has the need. Its Object is nil where the module as a whole has it.
	container simulate.Container
}

// finding returns a finding at a path in the container's workload or, with no container, on the
// entry's own line. Its message goes on from the container's name. Contracts that say the same are one cause.
func (d demand) finding(at fieldpath.Path, cause, format string, args ...any) lint.Finding {
	message := fmt.Sprintf(format, args...)
	f := lint.Finding{Place: d.contract.Place(d.entry), Message: "the module " + message}
	if o := d.container.Object; o != nil {
		f = finding.About(o, at, "container %q %s", d.container.Text("name"), message)
		f.Related = d.related()
	}
	f.Cause = cause
	return f
}

func (d demand) related() []lint.Related {
	return []lint.Related{{Place: d.contract.Place(d.entry), Message: "the contract asks for it here"}}
}

// crdDemand is a kind that a contract requires, with how it comes to be served.
type crdDemand struct {
	demand
	need    contract.RequiredCRD
	by      []simulate.Container
	serving producers.Serving
	err     error
}

func (d crdDemand) kind() string { return d.need.Kind + "." + d.need.Group }

func crdDemands(r *simulate.Render, uses []simulate.Use) []crdDemand {
	var demands []crdDemand
	for _, use := range uses {
		for i, need := range use.CRDs {
			if need.Group == "" || need.Kind == "" {
				continue // component/contract reports it
			}
			d := crdDemand{demand: demand{contract: use.Contract, entry: fieldpath.New("crds").Index(i)}, need: need, by: use.By}
			if len(use.By) > 0 {
				d.container = use.By[0]
			}
			d.serving, d.err = producers.Kind(r, need)
			demands = append(demands, d)
		}
	}
	return demands
}

// objectDemand is a Secret or ConfigMap that a contract requires, with what produces it.
type objectDemand struct {
	demand
	producers.Target
	keys   []string
	index  *producers.Index
	supply producers.Supply
}

func (d objectDemand) String() string { return fmt.Sprintf("%s %q", d.Kind, d.Name) }

// keysThatAre returns the required keys of one presence.
func (d objectDemand) keysThatAre(presence producers.Presence) []string {
	return slices.DeleteFunc(slices.Clone(d.keys), func(key string) bool { return d.supply.Key(key) != presence })
}

// objectDemands has a demand for each namespace in which an entry is needed.
func objectDemands(r *simulate.Render) []objectDemand {
	uses := r.Uses()
	if len(uses) == 0 {
		return nil
	}
	var demands []objectDemand
	index := producers.Of(r)
	for _, use := range uses {
		by := use.By
		if len(by) == 0 {
			by = []simulate.Container{{Namespace: r.Composite().Namespace}}
		}
		for _, need := range use.Objects() {
			seen := map[producers.Target]bool{}
			for _, container := range by {
				target := producers.Target{Kind: need.Kind, Namespace: cmp.Or(need.Namespace, container.Namespace), Name: need.Name}
				if !seen[target] {
					seen[target] = true
					demands = append(demands, objectDemand{demand{use.Contract, need.Path, container}, target, need.Keys, index, index.Find(target, need.Keys...)})
				}
			}
		}
	}
	return demands
}

// containerDemand is an entry under containers, with a container that it selects.
type containerDemand struct {
	demand
	contract.RequiredContainer
}

func containerDemands(r *simulate.Render) []containerDemand {
	uses := r.Uses()
	if requires := r.Module.Contracts().Requires; len(requires.Containers) > 0 {
		uses = append(uses, simulate.Use{Contract: requires, By: r.Containers()})
	}
	var demands []containerDemand
	for _, use := range uses {
		for i, entry := range use.Containers {
			for _, container := range use.By {
				if use.Selects(entry, container.Field) {
					demands = append(demands, containerDemand{demand{use.Contract, fieldpath.New("containers").Index(i), container}, entry})
				}
			}
		}
	}
	return demands
}

// below returns the demand for one item of a list in the entry.
func (d containerDemand) below(i int, keys ...string) demand {
	return demand{d.contract, d.entry.Key(keys...).Index(i), d.container}
}

// warnIfFixedLater makes a warning of a finding on a container that a later render fixes, as when a
// value comes from a resource that is not ready yet.
func warnIfFixedLater(f *lint.Finding, c simulate.Container, fixed func(simulate.Container) bool) {
	for later := range c.Object.Render.Later() {
		if slices.ContainsFunc(later.Containers(), func(other simulate.Container) bool {
			return other.Object.Key == c.Object.Key && other.Text("name") == c.Text("name") && fixed(other)
		}) {
			f.Severity, f.Message = lint.Warning, f.Message+"; a later reconcile gives it, and until then the container fails"
			f.Remedy = "render the workload only once the value is known"
			return
		}
	}
}
