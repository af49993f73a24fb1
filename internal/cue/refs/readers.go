package refs

// Readers returns the references that lead to path, into it, or to a value around it.
func (g *Graph) Readers(path Path) []Use {
	var readers []Use
	for _, use := range g.Uses {
		if use.Target.overlaps(path) {
			readers = append(readers, use)
		}
	}
	return readers
}
