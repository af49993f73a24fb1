package engine

import (
	"cmp"

	"cuelang.org/go/cue"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// readDeclarations leaves unknown fields to the linter, so that a module written for a later
// release still renders.
func (m *Module) readDeclarations() error {
	for _, declaration := range []struct {
		name   string
		target any
	}{{"#Kinds", &m.declared.Kinds}, {"#Requires", &m.declared.Requires}, {"#Pipeline", &m.declared.Pipeline}} {
		v := m.value.LookupPath(cue.MakePath(cue.Def(declaration.name)))
		if !v.Exists() {
			continue
		}
		data, err := toGo(v)
		if err != nil {
			// CUE's own error has the field's path, and so its line.
			return m.loadError(cmp.Or(v.Validate(cue.Concrete(true)), err))
		}
		if declaration.name == "#Kinds" {
			listInstallers(data)
		}
		problem := func(fault conform.Fault) Problem {
			return Problem{Place: m.Place(fieldpath.New(declaration.name).Join(fault.Path)), Message: declaration.name + ": " + fault.Message}
		}
		unknown, fatal := conform.Decode(data, declaration.target)
		if fatal != nil {
			return m.newError(StageLoad, fatal.Message, problem(*fatal))
		}
		for _, fault := range unknown {
			m.declared.Unknown = append(m.declared.Unknown, problem(fault))
		}
	}
	for name, kind := range m.declared.Kinds {
		kind.Scope = cmp.Or(kind.Scope, contract.ScopeNamespaced)
		if len(kind.ServedVersions) == 0 {
			kind.ServedVersions = []string{kind.Version}
		}
		m.declared.Kinds[name] = kind
	}
	return nil
}

// listInstallers puts each installedBy that is a single key into a list.
func listInstallers(kinds any) {
	entries, _ := kinds.(Object)
	for _, entry := range entries {
		fields, _ := entry.(Object)
		if key, isSingle := fields["installedBy"].(string); isSingle {
			fields["installedBy"] = []any{key}
		}
	}
}
