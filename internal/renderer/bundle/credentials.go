package bundle

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// constant is the source whose value is taken as it stands, placeholders and all.
const constant = "const"

// credentials has the settings of each source of a credential. They are checked here, and
// take effect through a stdlib's references.
var credentials = union[any]{what: "credential", tag: "source", variants: map[string]func() any{
	constant:      func() any { return &literal{} },
	"template":    func() any { return &literal{} },
	"claim_param": func() any { return &claimParam{} },
	"secret_ref":  func() any { return &secretRef{} },
	"expr":        func() any { return &expression{} },
	"exec":        func() any { return &execution{} },
}}

var credentialValues = credentialsPath.Key("valueMapping")

type literal struct {
	// Value may be empty.
	Value *string `json:"value" is:"required"`
}

type claimParam struct {
	Path ClaimPath `json:"path" is:"required"`
}

type secretRef struct {
	Name string `json:"name" is:"required"`
	Key  string `json:"key" is:"required"`
}

type expression struct {
	Expression string `json:"expression" is:"required"`
}

type execution struct {
	Pod       string            `json:"pod"`
	Container string            `json:"container"`
	Command   []string          `json:"command"`
	Env       map[string]string `json:"env"`
	Parse     string            `json:"parse"`
}

func (b *Bundle) readCredentials() {
	var stanza struct {
		ValueMapping tree `json:"valueMapping"`
	}
	b.decode(credentialsPath, &stanza)
	for _, key := range sortedKeys(stanza.ValueMapping) {
		at := credentialValues.Key(key)
		if len(validation.IsConfigMapKey(key)) > 0 {
			b.problems.add(Invalid, b.doc.KeyPlace(at), "%q is not a valid key of a Secret", key).Remedy = `use only letters, digits, "-", "_" and "."`
		}
		if name, _ := credentials.decode(b, at); name != constant {
			b.notePlaceholders(at)
		}
	}
}

// CredentialKeys returns the keys of the Secret that the bundle describes.
func (b *Bundle) CredentialKeys() []string { return sortedKeys(b.treeAt(credentialValues)) }

// holdsCredential reports whether the value of a credential may stand on a line. It goes by the
// stanza's extent, since a misspelt key or source hides which line that is.
func (b *Bundle) holdsCredential(at source.Place) bool {
	if b.doc == nil || at.File != b.File || b.value(credentialsPath) == nil {
		return false
	}
	start := b.doc.KeyPlace(credentialsPath).Line
	for key := range b.doc.Map() {
		if line := b.doc.KeyPlace(fieldpath.New(key)).Line; line > start && line <= at.Line {
			return false
		}
	}
	return at.Line > start || at.Line == start && b.doc.KeyPlace(credentialValues).Line == start
}
