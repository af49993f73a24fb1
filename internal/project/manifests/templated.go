package manifests

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/source"
)

// placeholder matches what Helm, Jinja, Backstage, envsubst, Flux, ytt and a reader fill in.
var placeholder = regexp.MustCompile(`\{\{|\{%|\$\{|\$\(|\$[A-Z_]{3,}|^<[^<>]+>$|<[A-Z][A-Z_-]+>|^#@`)

// IsPlaceholder reports whether a value is still to be filled in by some tool, or by hand.
func IsPlaceholder(value any) bool {
	text, _ := value.(string)
	return placeholder.MatchString(text)
}

var (
	templateMark = regexp.MustCompile(`(?m)\{\{|\{%|^[^#\n]*#@`)
	yttMark      = regexp.MustCompile(`(?m)^[ \t]*#@ |: #@ `)
	// embeddedText starts a block of text, in which braces belong to a function or a chart.
	embeddedText = regexp.MustCompile(`(?m):[ \t]*[|>][-+0-9]*[ \t]*$`)
)

// isTemplated reports whether an object is only the template of a manifest.
func (x *Index) isTemplated(o *Object) bool {
	text := o.Text.Data
	if x.chartOf(o.File) != "" && bytes.Contains(text, []byte("{{")) || yttMark.Match(text) {
		return true
	}
	if o.Doc == nil {
		if at := embeddedText.FindIndex(text); at != nil && bytes.Contains(text, []byte("gotemplating.fn.crossplane.io")) {
			text = text[:at[0]]
		}
		return templateMark.Match(text) || bytes.Contains(text, []byte("\n${"))
	}
	identity := [][]string{
		{"metadata", "name"}, {"spec", "group"}, {"spec", "names", "kind"}, {"spec", "names", "plural"},
		{"spec", "compositeTypeRef", "apiVersion"}, {"spec", "compositeTypeRef", "kind"},
	}
	return slices.ContainsFunc(identity, func(keys []string) bool { return IsPlaceholder(o.Field(keys...).Value) })
}

// chartOf returns the folder of the Helm chart that has a file among its templates, or "".
func (x *Index) chartOf(file string) string {
	for dir := filepath.Dir(file); dir != x.root && source.Within(dir, x.root); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "templates" && source.Exists(filepath.Join(filepath.Dir(dir), "Chart.yaml")) {
			return filepath.Dir(dir)
		}
	}
	return ""
}
