package engine

import "github.com/cuegate/cuegate/internal/cue/loaded"

// Loaded returns the files under the module's root that it was built from: its package, the
// packages that it imports from there, and what they embed.
func (m *Module) Loaded() []string { return loaded.Files(m.instance, m.root) }
