package simulate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/project/discover"
	"github.com/cuegate/cuegate/internal/renderer/loader"
)

// KindOf returns the kind of a module's composites, or "". The module is loaded only if #API
// does not spell the kind out.
func (r *Run) KindOf(target discover.Target) string {
	if target.Format == discover.CUEModule {
		for _, block := range apiBlock.FindAll(discover.Text(target.Dir), -1) {
			if field := literalKind.Find(block); field != nil {
				return strings.Split(string(field), `"`)[1]
			}
		}
	}
	if m := r.Module(target); m.XRD != nil {
		return m.XRD.API.Kind
	}
	return ""
}

// Mentioning returns the tree's modules that have one of the words as a string in their
// package. That finds a module by its kind or plural without loading all the others.
func (r *Run) Mentioning(words ...string) []discover.Target {
	var found []discover.Target
	for _, word := range words {
		for _, target := range r.words()[word] {
			if !slices.Contains(found, target) {
				found = append(found, target)
			}
		}
	}
	return found
}

// apiName matches where #API's names are usually written. Other strings are left out, or every
// module that composes a kind would be loaded to see whether it defines it.
var (
	apiBlock = regexp.MustCompile(`(?ms)^[ \t]*#API[ \t]*:(?:[^\n]*[^{\[,&\s][ \t]*$|.*?^\})`)
	apiName  = regexp.MustCompile(`"([A-Za-z][A-Za-z0-9-]*)"`)
)

var literalKind = regexp.MustCompile(`\bkind:\s*"[A-Za-z0-9]+"`)

func (r *Run) indexWords() map[string][]discover.Target {
	index := map[string][]discover.Target{}
	targets, _ := discover.Under(r.Root) // what cannot be listed is reported if it is checked
	for _, target := range targets {
		for _, name := range r.apiNames(target) {
			index[name] = append(index[name], target)
		}
	}
	return index
}

func (r *Run) apiNames(target discover.Target) []string {
	if target.Format == discover.Bundle {
		return loader.BundleNames(target.File)
	}
	var names []string
	literal := false
	for _, block := range apiBlock.FindAll(discover.Text(target.Dir), -1) {
		literal = literal || literalKind.Match(block)
		for _, m := range apiName.FindAllSubmatch(block, -1) {
			names = append(names, string(m[1]))
		}
	}
	if literal {
		return names
	}
	if m := r.Module(target); m.XRD != nil {
		return append([]string{m.XRD.API.Kind, m.XRD.API.Plural}, m.XRD.API.ShortNames...)
	}
	return nil
}

// Siblings returns the tree's other APIs that may have one of the names as a kind, a plural or a short name.
func (m *Module) Siblings(names ...string) []*loader.API {
	var siblings []*loader.API
	for _, target := range m.Run.Mentioning(names...) {
		if target != m.Target {
			siblings = append(siblings, m.Run.Module(target).API)
		}
	}
	return siblings
}
