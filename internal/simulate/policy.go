package simulate

import "github.com/cuegate/cuegate/internal/kube/policy"

// Admission returns the admission policies of the module's configuration. They are read once in a run.
func (m *Module) Admission() *policy.Admission {
	return m.Run.policies.Get(m.Config.File, func() *policy.Admission {
		loaded := policy.Load(m.Config)
		m.Run.Secrets.Collect(loaded.Parameters())
		return loaded
	})
}
