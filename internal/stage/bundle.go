package stage

import "github.com/cuegate/cuegate/internal/source"

func (m *Module) loadBundle() {
	m.LoadErr = source.Errorf(m.Top(), "this release cannot check a ServiceBundle")
}
