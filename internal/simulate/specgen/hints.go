package specgen

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
)

// Hints is what a module's text says about values, by the name of the field that holds them.
// Names are followed through lets, loops and fields without regard to scope. A hint that
// reaches the wrong field costs one value, and can cause no finding.
type Hints struct {
	byName map[string]*hint
	// numbers holds every number that the author wrote.
	numbers []float64
	// sources maps a name to those that its value is made from, and constants to its literals.
	sources   map[string][]string
	constants map[string][]*ast.BasicLit
}

type hint struct {
	// numbers, texts and patterns are what the value is compared or computed with.
	numbers         []float64
	texts, patterns []string
	// branches is set where a condition, a loop or a lookup reads the value.
	branches bool
	// counted is set where the value says how often to repeat something.
	counted bool
}

func (h *Hints) of(name string) hint {
	if h == nil || h.byName[name] == nil {
		return hint{}
	}
	return *h.byName[name]
}

func (h *Hints) used() []float64 {
	if h == nil {
		return nil
	}
	return h.numbers
}

// Texts returns what a value of this name is compared with, and the longest match of each
// pattern that it is held against.
func (h *Hints) Texts(name string) []string {
	hint := h.of(name)
	texts := slices.Clone(hint.texts)
	for _, pattern := range hint.patterns {
		texts = append(texts, parse(pattern).draw(plainStyle(0)), parse(pattern).draw(style{length: longText}))
	}
	return texts
}

// Numbers returns what a value of this name, or its length, is compared or computed with.
func (h *Hints) Numbers(name string) []float64 { return h.of(name).numbers }

// Constants returns the strings that fields of this name are set to.
func (h *Hints) Constants(name string) (texts []string) {
	for _, constant := range h.constants[name] {
		if text, err := literal.Unquote(constant.Value); err == nil {
			texts = append(texts, text)
		}
	}
	return texts
}
