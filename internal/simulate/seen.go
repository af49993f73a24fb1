package simulate

import (
	"cmp"
	"maps"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/crossplane/compose"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/suggest"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
)

// Remember adds a render of a generated input to those that Seen and Needs look at. The search
// calls it, one at a time, for each render that shows a new resource key, kind or hint.
func (m *Module) Remember(r *Render) { m.remembered = append(m.remembered, r) }

func (m *Module) seenRenders() []*Render { return slices.Concat(m.Renders(), m.remembered) }

// Seen returns the objects of the fixtures' renders, and of those that were remembered.
func (m *Module) Seen() []*Object {
	var objects []*Object
	for _, r := range m.seenRenders() {
		objects = append(objects, r.Objects()...)
	}
	return objects
}

// Need is a kind that Crossplane must be granted.
type Need struct {
	compose.Grant
	Kind schema.GroupKind
	// Place returns the first line that asks for the kind.
	Place func() source.Place
}

// Needs lists the kinds, composed or required, that are outside Crossplane's default RBAC.
func (m *Module) Needs() []Need {
	needs := map[schema.GroupKind]Need{}
	add := func(kind schema.GroupKind, known apiserver.Kind, readOnly bool, place func() source.Place) {
		if earlier, ok := needs[kind]; ok && (readOnly || !earlier.ReadOnly) {
			return
		}
		if kind.Kind == "" || known.Status == apiserver.NotServed || compose.Granted(kind) {
			return
		}
		if known.Status == apiserver.Custom {
			if found, _ := m.Definition(kind); found != nil && found.Granted {
				return
			}
		}
		needs[kind] = Need{Grant: compose.Grant{Group: kind.Group, Plural: m.Plural(kind, known), ReadOnly: readOnly}, Kind: kind, Place: place}
	}
	for _, r := range m.seenRenders() {
		for _, o := range r.Objects() {
			add(o.GroupKind, o.Kind, false, func() source.Place { return o.Place(fieldpath.New("kind")) })
		}
		if r.Result == nil {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(r.Result.Requirements)) {
			q := r.Result.Requirements[name]
			add(schema.FromAPIVersionAndKind(q.APIVersion, q.Kind).GroupKind(), m.Server().Lookup(q.APIVersion, q.Kind), true,
				func() source.Place { return r.Result.Place(fieldpath.New("requirements", name, "kind")) })
		}
	}
	for _, o := range m.Seen() {
		need, needed := needs[o.GroupKind]
		if needed && o.GroupKind.Group == rbacv1.GroupName {
			need.Binds = append(need.Binds, rbacv1.RoleRef{Kind: fieldpath.Text(o.Body, "roleRef", "kind"), Name: fieldpath.Text(o.Body, "roleRef", "name")})
			needs[o.GroupKind] = need
		}
	}
	return slices.SortedFunc(maps.Values(needs), func(a, b Need) int { return cmp.Compare(a.Kind.String(), b.Kind.String()) })
}

// Plural returns a kind's resource name: the server's, the one in #Kinds, or else the usual one.
func (m *Module) Plural(kind schema.GroupKind, known apiserver.Kind) string {
	_, declared, _ := m.Declared(kind)
	return cmp.Or(known.Plural, declared.Plural, suggest.Plural(kind.Kind))
}

// Role returns the ClusterRole that grants the module's needs, as YAML, or nil if it has none.
func (m *Module) Role() ([]byte, error) {
	var grants []compose.Grant
	for _, need := range m.Needs() {
		grants = append(grants, need.Grant)
	}
	if len(grants) == 0 || m.XRD == nil {
		return nil, nil
	}
	return compose.ClusterRole(m.XRD.XRD.Name, grants)
}
