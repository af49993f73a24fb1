package renderer

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Requirement is a selector of objects to fetch.
type Requirement struct {
	APIVersion  string            `json:"apiVersion"`
	Kind        string            `json:"kind"`
	MatchName   string            `json:"matchName,omitempty"`
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
}

// Select returns the objects that the requirement matches, ordered by namespace and name.
func (q Requirement) Select(cluster []Object) []Object {
	text := fieldpath.Text
	found := slices.DeleteFunc(slices.Clone(cluster), func(o Object) bool {
		for key, want := range q.MatchLabels {
			if got, _ := fieldpath.New("metadata", "labels", key).Get(o); got != want {
				return true
			}
		}
		return text(o, "apiVersion") != q.APIVersion || text(o, "kind") != q.Kind ||
			q.Namespace != "" && text(o, "metadata", "namespace") != q.Namespace ||
			q.MatchName != "" && text(o, "metadata", "name") != q.MatchName
	})
	slices.SortStableFunc(found, func(a, b Object) int {
		return cmp.Or(
			cmp.Compare(text(a, "metadata", "namespace"), text(b, "metadata", "namespace")),
			cmp.Compare(text(a, "metadata", "name"), text(b, "metadata", "name")))
	})
	return found
}
