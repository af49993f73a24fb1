package secrets

import (
	"slices"
	"strings"
)

// knowledge is a set with all that it includes.
type knowledge []*Set

func (s *Set) knowledge() knowledge {
	all := knowledge{s}
	for i := 0; i < len(all); i++ {
		all[i].lock()
		all[i].index()
		included := slices.Clone(all[i].included)
		all[i].mu.Unlock()
		for _, other := range included {
			if !slices.Contains(all, other()) {
				all = append(all, other())
			}
		}
	}
	return all
}

func (s *Set) index() {
	for _, value := range s.unindexed {
		for i := 0; i+window <= len(value); i++ {
			s.windows[[window]byte([]byte(value[i:i+window]))] = struct{}{}
		}
		for _, word := range words(value) {
			if len(word) >= minLength {
				s.parts[word] = true
			}
		}
	}
	s.unindexed = nil
}

func (k knowledge) any(test func(*Set) bool) bool {
	return slices.ContainsFunc(k, func(s *Set) bool {
		s.lock()
		defer s.mu.Unlock()
		return test(s)
	})
}

// Empty reports whether no secret is known.
func (s *Set) Empty() bool { return s.knowledge().empty() }

func (k knowledge) empty() bool { return !k.any(func(s *Set) bool { return len(s.values) > 0 }) }

// Has reports whether text is exactly one of the secrets, however short or common.
func (s *Set) Has(text string) bool { return s.knowledge().isValue(strings.TrimSpace(fold(text))) }

func (k knowledge) isValue(folded string) bool {
	return k.any(func(s *Set) bool { return s.values[folded] })
}

func (k knowledge) hasWindow(folded string) bool {
	key := [window]byte([]byte(folded))
	return k.any(func(s *Set) bool {
		_, found := s.windows[key]
		return found
	})
}

// isOpen reports whether a word is a name, or stands in open text that is not itself a secret.
func (k knowledge) isOpen(word string) bool {
	if k.any(func(s *Set) bool { return s.names[word] }) {
		return true
	}
	var texts []string
	for _, s := range k {
		s.lock()
		texts = append(texts, s.open[word]...)
		s.mu.Unlock()
	}
	return slices.ContainsFunc(texts, func(text string) bool { return !k.gaveAway(text, word) })
}

// gaveAway reports whether open text has a word only because it is, holds or went into a secret.
func (k knowledge) gaveAway(text, word string) bool {
	if k.isValue(text) {
		return true
	}
	for _, match := range k.matches(text) {
		shared := text[match.start:match.end]
		whole := k.isValue(shared) || shared == text
		if whole && !isPlain(shared) && slices.Contains(words(shared), word) {
			return true
		}
	}
	return false
}
