package secrets

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// lastApplied repeats the whole object in the output of `kubectl get`.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// IsSecret reports whether a value is a Secret, even one whose kind is miscapitalised.
func IsSecret(object any) bool {
	fields, _ := object.(map[string]any)
	kind, _ := fields["kind"].(string)
	_, hasStringData := fields["stringData"]
	return hasStringData || strings.EqualFold(kind, "Secret")
}

// OpenField reports whether a field of a Secret, or of a reference to one, may be shown.
// A misspelt stringData is as secret as a right one.
func OpenField(name string) bool { return openFields[name] }

var openFields = setOf("apiVersion apiGroup group kind metadata type immutable name namespace matchName matchLabels")

// place is where a value stands in a document.
type place struct {
	// name is that of the nearest field, and inList is set below an index of it.
	name   string
	inList bool
	// inSecret is set for a Secret's values and all below them.
	inSecret bool
	// named is set where a string or a number would be a credential.
	named bool
	// command holds the words that come before a container's args, and argument the credential in an item.
	command  []any
	argument []string
}

func (p place) field(fields map[string]any, key string) place {
	next := place{name: key}
	next.inSecret = p.inSecret || key == lastApplied || !openFields[key] && IsSecret(fields)
	if key == "args" {
		next.command, _ = fields["command"].([]any)
	}
	switch name, _ := fields["name"].(string); {
	case key == "value" && name != "":
		// A variable of a container, or an entry of a Release's set.
		next.named = Named("", name, false)
	case p.named && !p.inList && holdsCredentials[p.name]:
		next.named = !aboutCredentials[lastWord(nameWords(key))] || Named(p.name, key, false)
	default:
		next.named = Named(p.name, key, p.inList) || p.named && key == "value"
	}
	return next
}

// holdsCredentials are the names of maps whose every entry is one.
var holdsCredentials = setOf("passwords tokens credentials creds")

func (p place) item(list []any, i int) place {
	p.inList = true
	if i >= len(list) {
		return p
	}
	if _, isWord := scalar(list[i]); isWord {
		p.argument = Argument(wordsOf(slices.Concat(p.command, list[max(0, i-maxWords):i+1])))
		p.named = p.named || p.argument != nil
	}
	return p
}

func (p place) hides(value any) bool {
	if p.inSecret {
		return true
	}
	switch value := value.(type) {
	case string:
		return p.named && value != ""
	case int, int64, float64, json.Number:
		return p.named
	}
	return false
}

func placeOf(doc any, path fieldpath.Path) place {
	var at place
	for i, step := range path {
		if step.IsIndex {
			list, _ := doc.([]any)
			at = at.item(list, step.Index)
		} else {
			fields, _ := doc.(map[string]any)
			at = at.field(fields, step.Key)
		}
		doc, _ = path[i : i+1].Get(doc)
	}
	return at
}

// Covers reports whether path leads to a secret place in doc: to or into the values of a Secret,
// which may be wrapped in another object, or to a field that is named like a credential.
func Covers(doc any, path fieldpath.Path) bool {
	at := placeOf(doc, path)
	value, found := path.Get(doc)
	return at.hides(value) || at.named && !found
}
