package workload

import (
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// foreign holds the signs that a name belongs to something that the module does not render.
type foreign struct {
	// given has the strings that the composite, the environment and the cluster supply.
	given map[string]bool
	// stems has the runs of words in the rendered objects' names.
	stems map[string]bool
	// operated has the names of objects whose controller may make others, and all their strings.
	operated map[string]bool
}

// passive has the groups and kinds whose controllers make nothing that a module would refer
// to, or only what package producers knows of.
var passive = map[string]bool{
	"cert-manager.io": true, "external-secrets.io": true, "bitnami.com": true, "cilium.io": true, "volsync.backube": true,
	"ServiceMonitor": true, "PodMonitor": true, "PrometheusRule": true,
}

// isOperated reports whether a controller that we know nothing of acts on the object.
func (o Object) isOperated() bool {
	return !o.BuiltIn() && !passive[o.GroupKind.Group] && !passive[o.GroupKind.Kind] && o.GroupKind != rollout
}

// HasOperator reports whether some object may make pods, or scale or label them, unseen.
func (g *Graph) HasOperator() bool {
	return slices.ContainsFunc(g.Objects, func(o Object) bool {
		return o.isOperated() || slices.ContainsFunc(o.Items("rules"), func(rule fieldpath.Field) bool {
			return hasAny(rule.Items("resources"), "pods", "*") && hasAny(rule.Items("verbs"), "patch", "update", "*")
		})
	})
}

func hasAny(items []fieldpath.Field, words ...string) bool {
	return slices.ContainsFunc(items, func(item fieldpath.Field) bool { return slices.Contains(words, item.Text()) })
}

// Given reports whether a name is not the module's choice, but the composite's, the
// environment's or the cluster's; or is built on such a string, as none of the module's own names is.
func (g *Graph) Given(name string) bool {
	f := g.signs()
	return f.given[name] || slices.ContainsFunc(stems(name), func(stem string) bool { return f.given[stem] && !f.stems[stem] })
}

// Foreign reports whether a name may well be that of an object which the module does not
// render: it is Given, or an operator's object or a Job mentions it, or it is named after the former.
func (g *Graph) Foreign(name string) bool {
	return g.Given(name) || slices.ContainsFunc(stems(name), func(stem string) bool { return g.signs().operated[stem] })
}

func (g *Graph) signs() *foreign {
	if g.foreign != nil {
		return g.foreign
	}
	f := &foreign{given: map[string]bool{}, stems: map[string]bool{}, operated: map[string]bool{}}
	in := g.render.Input
	give := func(text string) { f.given[text] = true }
	eachText(in.Spec, give)
	eachText(in.Environment, give)
	for _, objects := range in.Required {
		for _, object := range objects {
			eachText(object, give)
		}
	}
	for _, object := range in.Observed {
		eachText(object["status"], give)
	}
	mention := func(text string) {
		for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n=\"'/:,", r) }) {
			f.operated[word] = true
		}
	}
	for _, o := range g.Objects {
		for _, stem := range stems(o.Name) {
			f.stems[stem] = true
		}
		if o.isOperated() {
			mention(o.Name)
			eachText(o.Get("spec").Value, mention)
		} else if pods, ok := o.Pods(); ok && o.GroupKind.Group == "batch" && pods.Template.Text("spec", "serviceAccountName") != "" {
			for _, container := range pods.Containers() {
				eachText([]any{container.Get("command").Value, container.Get("args").Value}, mention)
			}
		}
	}
	g.foreign = f
	return f
}

// eachText visits the strings of a document.
func eachText(doc any, visit func(string)) {
	switch doc := doc.(type) {
	case string:
		visit(doc)
	case []any:
		for _, item := range doc {
			eachText(item, visit)
		}
	case map[string]any:
		for _, item := range doc {
			eachText(item, visit)
		}
	}
}

// stems returns each run of whole words in a name: a-b has a, a-b and b.
func stems(name string) []string {
	const maxWords = 16
	starts := []int{0}
	var ends []int
	for i, r := range name {
		if (r == '-' || r == '.') && len(starts) < maxWords {
			starts, ends = append(starts, i+1), append(ends, i)
		}
	}
	var found []string
	for i, start := range starts {
		for _, end := range append(ends[i:len(ends):len(ends)], len(name)) {
			found = append(found, name[start:end])
		}
	}
	return found
}
