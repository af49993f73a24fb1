// Package patches translates the patch-and-transform steps of a Composition into CUE.
//
// Patches run in order and overwrite each other, which unification does not. So they are run here,
// on trees whose leaves are CUE expressions with a condition, and each tree is written once at the
// end. A patch is translated whole or not at all, and one that is not is reported.
package patches

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/crossplane/xrd"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer/composition/autoready"
	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// Loss is something that a Composition or an XRD has, and its module lacks.
type Loss struct {
	// Place may be zero.
	Place   source.Place
	Message string
}

// Translation is the body of a module's `out`. It reads the input through Lets.
type Translation struct {
	// Resources has a declaration for each resource.
	Resources []string
	// Waits is set where no resource is ready while another waits for the source of a required patch.
	Waits bool
	// Status is the declaration of the status, or "".
	Status string
	Lost   []Loss
}

type translator struct {
	xrd       *xrd.Definition
	autoReady *autoready.Step
	// toComposite holds all patches that write to the XR, since a patch may read what a later one writes.
	toComposite []ownedPatch

	resources   []*resource
	status      *node
	environment []write
	lost        []Loss
}

type ownedPatch struct {
	patch.Copy
	resource string
}

type resource struct {
	patch.Entry
	object *node
	// needs holds the conditions of the patches without which it is not created.
	needs []string
	// todo holds its patches that are not translated.
	todo []string
}

// Translate returns what some steps do. autoReady is the function-auto-ready step that follows them, or nil.
func Translate(d *xrd.Definition, steps []patch.Outline, autoReady *autoready.Step) Translation {
	t := &translator{xrd: d, autoReady: autoReady}
	for _, step := range steps {
		t.noteWrites(step.Environment, "")
		for _, entry := range step.Entries {
			t.noteWrites(entry.Patches, entry.Name)
		}
	}
	for _, step := range steps {
		t.applyAll(step.Environment, &resource{})
		for _, entry := range step.Entries {
			t.compose(entry)
		}
	}

	var result Translation
	result.Resources, result.Waits = t.declarations()
	if t.status != nil {
		result.Status = "status: " + t.status.value().expr
	}
	result.Lost = t.lost
	return result
}

// declarations returns those of the resources. A module has no word on its XR's readiness, so
// while one resource is withheld the others say that they are not ready; waits is set if they do.
func (t *translator) declarations() (declarations []string, waits bool) {
	rules := make([]string, len(t.resources))
	var composed []string
	for i, r := range t.resources {
		rules[i] = t.libraryRule(r)
		composed = append(composed, r.when())
		waits = waits || rules[i] == "" && r.when() == always
	}
	withheld := slices.IndexFunc(composed, func(when string) bool { return when != always })
	if withheld >= 0 && !waits {
		r := t.resources[withheld]
		t.lose(r.Place, "keeping the XR unready while %q waits for a required field", r.Name)
	}
	waits = waits && withheld >= 0
	if waits {
		declarations = append(declarations, "// The XR is not ready while a resource waits for a required field.\nlet Waiting = !("+allOf(composed...)+")")
	}
	for i, r := range t.resources {
		declarations = append(declarations, t.declaration(r, rules[i], waits))
	}
	return declarations, waits
}

func (t *translator) lose(at source.Place, format string, args ...any) {
	loss := Loss{Place: at, Message: fmt.Sprintf(format, args...)}
	// A patch set is applied many times.
	if !slices.Contains(t.lost, loss) {
		t.lost = append(t.lost, loss)
	}
}

func (t *translator) noteWrites(patches []patch.Copy, resource string) {
	for _, p := range patches {
		if p.To == patch.Composite {
			t.toComposite = append(t.toComposite, ownedPatch{p, resource})
		}
	}
}

func (t *translator) compose(entry patch.Entry) {
	r := &resource{Entry: entry}
	i := slices.IndexFunc(t.resources, func(earlier *resource) bool { return earlier.Name == entry.Name })
	switch {
	case entry.Base != nil:
		r.object = fromData(compose.WithoutEmptyMetadata(entry.Base))
	case i >= 0:
		*r = *t.resources[i]
		r.Checks = entry.Checks
	default:
		t.lose(entry.Place, "the patches of %q, which a step of another function composes", entry.Name)
		return
	}
	if i >= 0 {
		t.resources[i] = r
	} else {
		t.resources = append(t.resources, r)
	}
	if !entry.Connection.IsZero() {
		t.lose(entry.Connection, "the connection details of %q: publish them with contract.#ConnectionSecret", entry.Name)
	}
	t.applyAll(entry.Patches, r)
}

func (t *translator) applyAll(patches []patch.Copy, r *resource) {
	for _, p := range patches {
		if err := t.apply(p, r); err != nil {
			t.lose(p.Place, "the patch to %s: %v", p.Target, err)
			r.todo = append(r.todo, fmt.Sprintf("TODO: the patch to %s: %v", p.Target, err))
		}
	}
}

func (t *translator) apply(p patch.Copy, r *resource) error {
	target, err := parsePath(p.Target)
	if err != nil {
		return err
	}
	v, err := t.source(p, r.Name)
	if p.To == patch.Environment {
		if err == nil && (p.Merge != nil || hasWildcard(p)) {
			err = errors.New("it merges into the environment")
		}
		t.environment = append(t.environment, write{path: target, value: v, err: err})
	}
	switch {
	case err != nil || p.To == patch.Environment:
		return err
	case p.To == patch.Composite:
		return t.writeStatus(p, target, v)
	}
	patched, err := patchedTree(r.object, p, target, v)
	if err != nil {
		return err
	}
	r.object = patched
	if p.Required {
		r.needs = append(r.needs, v.when)
	}
	return nil
}

func (t *translator) writeStatus(p patch.Copy, target fieldpath.Path, v value) error {
	if len(target) < 2 || target[0].Key != "status" || target[1].Key == "conditions" {
		return errors.New("a module writes only the fields of #Status")
	}
	if !declaresStatus(t.xrd, target[1].Key) {
		return errors.New("the XRD's status has no such field")
	}
	status := t.status
	if status == nil {
		status = fromData(map[string]any{})
	}
	patched, err := patchedTree(status, p, target[1:], v)
	if err == nil {
		t.status = patched
	}
	return err
}

func declaresStatus(d *xrd.Definition, name string) bool {
	if d.Status == nil {
		return false
	}
	_, declared := d.Status.Properties[name]
	return declared
}

func hasWildcard(p patch.Copy) bool { return p.Combine == nil && strings.Contains(p.Target, "[*]") }

func patchedTree(tree *node, p patch.Copy, target fieldpath.Path, v value) (*node, error) {
	targets := []fieldpath.Path{target}
	var err error
	if hasWildcard(p) {
		targets, err = tree.expand(nil, target)
		if err == nil && len(targets) == 0 {
			err = errors.New("its wildcard matches nothing")
		}
	}
	for _, path := range targets {
		if err == nil {
			tree, err = tree.with(path, writing(v, p.Merge))
		}
	}
	return tree, err
}

// when returns the condition under which the resource is composed.
func (r *resource) when() string {
	// A resource that exists is kept, even if the source of a required patch goes.
	return anyOf(allOf(r.needs...), observed(r.Name, nil).when)
}

// declaration returns an entry of out.resources. rule is the library's rule for its readiness, or "".
func (t *translator) declaration(r *resource, rule string, waits bool) string {
	object := "object: " + r.object.value().expr
	var entry string
	if rule == "" {
		entry = cuetext.Block([]string{object, "ready: " + t.hint(r, waits)})
	} else {
		entry = "ready." + rule + " & " + cuetext.Block([]string{object})
	}
	return cuetext.Comment(strings.Join(r.todo, "\n")) + guarded(r.when(), "resources: "+cuetext.Label(r.Name)+": "+entry)
}
