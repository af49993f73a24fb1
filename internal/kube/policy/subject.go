package policy

import (
	"regexp"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var (
	variableUse = regexp.MustCompile(`\bvariables\.(\w+)`)
	// fieldUse matches a selection, or a string that may be a key.
	fieldUse = regexp.MustCompile(`\.\??(\w+)|'([^']*)'|"([^"]*)"`)
	// foreignUse matches the selections from what is not the object.
	foreignUse = regexp.MustCompile(`\b(params|request|namespaceObject|oldObject)(\.\??\w+)+`)
)

// maxTrials bounds the evaluations that finding a place may take.
const maxTrials = 32

// subject returns the field that a failed validation is most likely about, since Kubernetes
// names none. It follows the keys that the expression mentions, the later ones first, and in
// a list the first item that fails alone.
func subject(spec registration.ValidatingAdmissionPolicySpec, validation int, object map[string]any, fails func(map[string]any) bool) fieldpath.Path {
	text := spec.Validations[validation].Expression
	// A variable may use only earlier ones. Each is spelt out once, so the text stays small.
	for _, v := range slices.Backward(spec.Variables) {
		if uses := variableUse.FindAllStringSubmatch(text, -1); slices.ContainsFunc(uses, func(use []string) bool { return use[1] == v.Name }) {
			text = v.Expression + " " + text
		}
	}
	var words []string
	for _, m := range fieldUse.FindAllStringSubmatch(foreignUse.ReplaceAllString(variableUse.ReplaceAllString(text, ""), ""), -1) {
		words = append(words, strings.Join(m[1:], ""))
	}
	slices.Reverse(words)

	at := fieldpath.Root(runtime.DeepCopyJSON(object))
	trials := 0
	trial := at.Value.(map[string]any)
	for {
		parent := at
		i := slices.IndexFunc(words, func(word string) bool { return parent.Get(word).Written })
		if i < 0 {
			return at.Path
		}
		at = parent.Get(words[i])
		items := at.Items()
		if len(items) == 0 {
			continue
		}
		alone := slices.IndexFunc(items, func(item fieldpath.Field) bool {
			trials++
			parent.Value.(map[string]any)[words[i]] = []any{item.Value}
			return len(items) == 1 || trials <= maxTrials && fails(trial)
		})
		if alone < 0 {
			return at.Path
		}
		at = items[alone]
	}
}
