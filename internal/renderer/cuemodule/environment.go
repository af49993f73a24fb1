package cuemodule

import "cuelang.org/go/cue"

// RequiredEnvironment returns the keys of out.input.environment that are written as `key!:`.
func (m *Module) RequiredEnvironment() []string {
	fields, err := m.CUE.Value().LookupPath(cue.ParsePath("out.input.environment")).Fields(cue.Optional(true))
	if err != nil {
		return nil
	}
	var keys []string
	for fields.Next() {
		if fields.Selector().ConstraintType() == cue.RequiredConstraint {
			keys = append(keys, fields.Selector().Unquoted())
		}
	}
	return keys
}
