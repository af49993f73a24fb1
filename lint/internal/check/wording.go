package check

import (
	"cmp"

	"github.com/cuegate/cuegate/internal/project/discover"
)

// A finding speaks the language that its API is written in. A rule whose default remedy is CUE
// also has a YAMLRemedy, and text that is built while a rule runs goes through Say.

// IsYAML reports whether the API is an ordinary Composition, an XRD in YAML or a bundle.
func (p *Pass) IsYAML() bool { return p.Format != discover.CUEModule }

// Say returns the wording for a CUE module, or that for an ordinary Composition and its XRD.
func (p *Pass) Say(cue, yaml string) string {
	if p.IsYAML() {
		return yaml
	}
	return cue
}

// defaultRemedy returns the rule's own remedy, in the API's language.
func (p *Pass) defaultRemedy() string {
	return p.Say(p.rule.Remedy, cmp.Or(p.rule.YAMLRemedy, p.rule.Remedy))
}
