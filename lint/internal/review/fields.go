package review

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
	"github.com/cuegate/cuegate/internal/renderer"
)

// Field is one value of an object that changes, as a line with no secret in it; "" means absent.
type Field struct{ Path, Old, New string }

// Fields lists what differs between the two objects of an update.
func (u *Update) Fields() []Field {
	if u.Old == nil || u.New == nil {
		return nil
	}
	d := differ{old: u.Old.Body, updated: u.New.Body, known: u.After.Module.Secrets}
	d.compare(nil, nil)
	for _, key := range u.StaleKeys() {
		d.markStale(u.Inner().Old.InResource(fieldpath.New("stringData", key)))
	}
	return d.found
}

type differ struct {
	old, updated renderer.Object
	known        *secrets.Set
	found        []Field
}

// markStale says of a key that leaves stringData that it stays in the live Secret.
func (d *differ) markStale(at fieldpath.Path) {
	stale := Field{Path: at.String(), Old: secrets.Hidden, New: "(no longer applied, but stays in the live Secret)"}
	d.found = slices.DeleteFunc(d.found, func(f Field) bool {
		return f.New == "" && (f.Path == stale.Path || f.Path == at[:len(at)-1].String())
	})
	d.found = append(d.found, stale)
}

// compare takes a value's path on each side, since a named item may have moved in its list.
func (d *differ) compare(oldAt, newAt fieldpath.Path) {
	old, _ := oldAt.Get(d.old)
	updated, _ := newAt.Get(d.updated)
	var done fieldpath.Path
	for _, difference := range fieldpath.Diff(old, updated) {
		if done != nil && difference.Path.HasPrefix(done) {
			continue
		}
		done = namedList(old, updated, difference.Path)
		if done != nil {
			d.items(oldAt.Join(done), newAt.Join(done))
			continue
		}
		was, is := oldAt.Join(difference.Path), newAt.Join(difference.Path)
		if difference.Added {
			was = nil
		} else if difference.Removed {
			is = nil
		}
		d.add(was, is)
	}
}

// namedList returns the first list on a path whose items can be told by name, and keep their order.
func namedList(old, updated any, path fieldpath.Path) fieldpath.Path {
	for i, step := range path {
		if !step.IsIndex {
			continue
		}
		was, is := itemNames(old, path[:i]), itemNames(updated, path[:i])
		shared := func(these, those []string) []string {
			return slices.DeleteFunc(slices.Clone(these), func(name string) bool { return !slices.Contains(those, name) })
		}
		if was != nil && is != nil && len(was) != len(is) && slices.Equal(shared(was, is), shared(is, was)) {
			return path[:i]
		}
	}
	return nil
}

func itemNames(doc any, at fieldpath.Path) (names []string) {
	value, _ := at.Get(doc)
	items, _ := value.([]any)
	for _, item := range items {
		name := fieldpath.Text(item, "name")
		if name == "" || slices.Contains(names, name) {
			return nil
		}
		names = append(names, name)
	}
	return names
}

func (d *differ) items(oldAt, newAt fieldpath.Path) {
	was, is := itemNames(d.old, oldAt), itemNames(d.updated, newAt)
	for i, name := range was {
		if !slices.Contains(is, name) {
			d.add(oldAt.Index(i), nil)
		}
	}
	for j, name := range is {
		if i := slices.Index(was, name); i >= 0 {
			d.compare(oldAt.Index(i), newAt.Index(j))
		} else {
			d.add(nil, newAt.Index(j))
		}
	}
}

// add records a field. The path of a side that lacks it is nil.
func (d *differ) add(oldAt, newAt fieldpath.Path) {
	old, _ := oldAt.Get(d.old)
	updated, _ := newAt.Get(d.updated)
	var f Field
	// Secrets go before anything is cut short, or half of one would be left.
	if oldAt != nil {
		old = d.known.Mask(old)
	}
	if newAt != nil {
		updated = d.known.Mask(updated)
	}
	if was, ok := old.(string); ok {
		if is, ok := updated.(string); ok {
			old, updated = differingParts(was, is)
		}
	}
	if oldAt != nil {
		f.Path, f.Old = oldAt.String(), secrets.Show(d.old, oldAt, old)
	}
	if newAt != nil {
		f.Path, f.New = newAt.String(), secrets.Show(d.updated, newAt, updated)
	}
	d.found = append(d.found, f)
}

// differingParts cuts two long texts, such as configuration files, to where they differ.
func differingParts(a, b string) (_, _ string) {
	const long, context = 100, 30
	x, y := []rune(a), []rune(b)
	if max(len(x), len(y)) <= long {
		return a, b
	}
	start, end := 0, 0
	for start < min(len(x), len(y)) && x[start] == y[start] {
		start++
	}
	for end < min(len(x), len(y))-start && x[len(x)-1-end] == y[len(y)-1-end] {
		end++
	}
	start, end = max(0, start-context), max(0, end-context)
	cut := func(text []rune) string {
		return strings.Repeat("…", min(start, 1)) + string(text[start:len(text)-end]) + strings.Repeat("…", min(end, 1))
	}
	return cut(x), cut(y)
}
