package renderer

// Hints is what an API's source says about values, by the name of the field that holds them.
// A hint that reaches the wrong field costs one generated value, and can cause no finding.
// A nil *Hints says nothing, and lets every field count as one that branches.
type Hints struct {
	ByName map[string]*Hint
	// Numbers holds every number that the author wrote.
	Numbers []float64
	// Constants maps a field's name to the strings that it is set to.
	Constants map[string][]string
	// Guards has one for each branch that is behind several tests.
	Guards []Guard
	// Exhaustive says that every branch and computation has left a hint.
	Exhaustive bool
	// PrintsYAML says that values are printed as text and read back, so that a string may turn into a number.
	PrintsYAML bool
}

// Hint is what is known of the values of one name.
type Hint struct {
	// Numbers, Texts and Patterns are what the value, or its length, is compared or computed with.
	Numbers         []float64
	Texts, Patterns []string
	// Branches is set where a condition, a loop or a lookup reads the value.
	Branches bool
	// Computed is set where the value is an operand, or the argument of a function.
	Computed bool
	// Counted is set where the value says how often to repeat something.
	Counted bool
}

// Of returns the hint for a name, which may be empty.
func (h *Hints) Of(name string) Hint {
	if h == nil || h.ByName[name] == nil {
		return Hint{}
	}
	return *h.ByName[name]
}

// AllNumbers returns every number that the author wrote.
func (h *Hints) AllNumbers() []float64 {
	if h == nil {
		return nil
	}
	return h.Numbers
}

// ConstantsOf returns the strings that fields of a name are set to.
func (h *Hints) ConstantsOf(name string) []string {
	if h == nil {
		return nil
	}
	return h.Constants[name]
}

// OnlyCopies reports whether the source is known to do nothing with the values of a name but copy them.
func (h *Hints) OnlyCopies(name string) bool {
	hint := h.Of(name)
	return h != nil && h.Exhaustive && !hint.Branches && !hint.Computed
}
