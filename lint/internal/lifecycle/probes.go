package lifecycle

import (
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// These answer the questions of rules on other controllers.

// Recreates reports whether Crossplane creates an object again after it has done its work and something else has deleted it.
func Recreates(o *simulate.Object) bool {
	m := o.Render.Module
	if !m.Renderer.Observes() {
		return true
	}
	p := newPlayer(m)
	first := p.firstReconcile(o.Render)
	if first.Err != nil {
		return false
	}
	w := p.newWorld(first)
	if p.run(w, first) == nil || w.objects[o.Key] == nil {
		return false
	}
	delete(w.objects, o.Key)
	return w.reconcile().Object(o.Key) != nil
}

// Follows reports whether a whole number in an object is rendered as whatever the live object has there.
func Follows(o *simulate.Object, path fieldpath.Path) bool {
	r := o.Render
	value, _ := path.Get(o.Body)
	number, _ := value.(int64)
	if !r.Module.Renderer.Observes() {
		return false
	}
	p := newPlayer(r.Module)
	w := p.newWorld(r)
	w.apply(r)
	in := r.Input
	in.Observed = w.observe()
	for _, object := range in.Observed {
		// The number may be read from the object, from its status, or from its autoscaler's.
		fieldpath.Walk(object, func(_ fieldpath.Path, value any) bool {
			fields, _ := value.(renderer.Object)
			for _, name := range []string{path[len(path)-1].Key, "desiredReplicas", "currentReplicas"} {
				if fields[name] != nil {
					fields[name] = number + 1
				}
			}
			return true
		})
	}
	now := p.reconcile(r, in).Object(o.Key)
	if now == nil {
		return false
	}
	value, _ = path.Get(now.Body)
	return value != number
}
