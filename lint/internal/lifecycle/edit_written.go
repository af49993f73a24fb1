package lifecycle

import (
	"reflect"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// playWrittenEdits plays the edits that the steps of fixtures make.
func (p *player) playWrittenEdits() {
	// Crossplane does not apply a first pass, which lacks what the requirements find.
	renders := slices.DeleteFunc(slices.Clone(p.Renders()), func(r *simulate.Render) bool { return r.FirstPass })
	for i := 1; i < len(renders); i++ {
		before, after := renders[i-1], renders[i]
		isSameXR := before.Input.Name == after.Input.Name && before.Input.Namespace == after.Input.Namespace
		if after.Step < 2 || before.Err != nil || !isSameXR {
			continue
		}
		e, isEdit := p.editBetween(before.Input.Spec, after.Input.Spec)
		if !isEdit {
			continue
		}
		editor := p.Gate().Editor(before.Input)
		if editor == nil || editor.Edit(after.Input.Spec) == nil {
			continue
		}
		written := &outcome{edits: []edit{e}, before: before, after: after}
		written.compare()
		p.tellHarm(written, editor)
	}
}

// editBetween names the first difference between two specs as an edit.
func (p *player) editBetween(old, updated renderer.Object) (edit, bool) {
	differences := fieldpath.Diff(renderer.Object{"spec": old}, renderer.Object{"spec": updated})
	if len(differences) == 0 {
		return edit{}, false
	}
	d := differences[0]
	var nearest edit
	for _, e := range p.editsOf(old, true) {
		if e.kind == drop && reflect.DeepEqual(edited(old, []edit{e}), updated) {
			return e, true
		}
		if e.kind != drop && d.Path.HasPrefix(e.path) && len(e.path) >= len(nearest.path) {
			nearest = e
		}
	}
	nearest.path = d.Path
	nearest.old = d.Old
	nearest.value = d.New
	if d.New == nil {
		nearest.kind = remove
	}
	return nearest, nearest.field != nil
}
