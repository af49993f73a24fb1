package refs

import "slices"

// maxPath ends a walk through a definition that refers to itself.
const maxPath = 32

// trail keeps a walk along references from going round in circles.
type trail struct {
	seen map[string]bool
	// asked holds, for each alias with a computed label that the walk is within, the part of it that is wanted.
	asked map[string]Path
}

func newTrail() trail { return trail{seen: map[string]bool{}, asked: map[string]Path{}} }

// through calls follow for a declaration that bears on path, unless that would only repeat a step.
// In `(k): base.one`, the label may stand for base, which leads from x.y to base.one.y, and on to
// base.one.one.y. With two such aliases the paths double at each step.
func (t trail) through(d declaration, path Path, follow func()) {
	if d.alias && len(path) > len(d.path) && slices.Contains(d.path, Any) {
		key := d.path.key()
		part := path[len(d.path):]
		before := t.asked[key]
		if grown := len(part) - len(before); before != nil && grown > 0 && slices.Equal(part[grown:], before) {
			return
		}
		t.asked[key] = part
		defer func() { t.asked[key] = before }()
	}
	follow()
}
