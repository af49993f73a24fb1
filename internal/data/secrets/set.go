package secrets

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Set remembers secret values, and the words that are known to be none.
// Its zero value is ready, and it is safe for concurrent use.
type Set struct {
	mu sync.Mutex
	// values holds the secrets, folded. Those in unindexed are not yet in windows and parts.
	values    wordSet
	unindexed []string
	windows   map[[window]byte]struct{}
	parts     wordSet
	// names holds words that are shown whatever else is known, and prose those of cuegate's own sentences.
	names, prose wordSet
	// open maps a word to the texts that have it, and that stand in no secret place.
	open     map[string][]string
	included []func() *Set
	flow     func() Flow
}

func (s *Set) lock() {
	s.mu.Lock()
	if s.values == nil {
		s.values = wordSet{}
		s.parts = wordSet{}
		s.names = wordSet{}
		s.prose = wordSet{}
		s.windows = map[[window]byte]struct{}{}
		s.open = map[string][]string{}
	}
}

// Include makes the set know whatever another one knows, now or later.
func (s *Set) Include(other *Set) { s.IncludeLazily(func() *Set { return other }) }

// IncludeLazily is Include for a set that is costly to make. It is made once there is text to print.
func (s *Set) IncludeLazily(other func() *Set) {
	s.lock()
	defer s.mu.Unlock()
	s.included = append(s.included, sync.OnceValue(other))
}

// Follow makes the set know what the source says. It must be called before the set is shared.
func (s *Set) Follow(flow func() Flow) {
	s.flow = flow
	s.IncludeLazily(func() *Set { return flow().Known() })
}

// HidesLine is Flow.Hides, for the flow that the set follows.
func (s *Set) HidesLine(file string, line int) (hides, known bool) {
	if s.flow == nil {
		return false, false
	}
	return s.flow().Hides(file, line)
}

// Add remembers a secret value, and what it decodes to.
func (s *Set) Add(value string) {
	s.lock()
	defer s.mu.Unlock()
	for range maxEncodings {
		quoted := strconv.Quote(value)
		s.add(value)
		s.add(quoted[1 : len(quoted)-1])
		plain, ok := decodeText(value)
		if !ok {
			return
		}
		value = plain
	}
}

func (s *Set) add(value string) {
	value = strings.TrimSpace(fold(value))
	// What a template prints for an absent value is no secret, and findings must be able to quote it.
	isAbsent := value == "<no value>" || value == "<nil>"
	if value != "" && !isAbsent && !s.values[value] {
		s.values[value] = true
		s.unindexed = append(s.unindexed, value)
	}
}

func decodeText(value string) (string, bool) {
	data, err := base64.StdEncoding.DecodeString(value)
	isText := err == nil && len(data) > 0 && utf8.Valid(data)
	return string(data), isText
}

// addEntry is Add for the value under one key of a Secret.
func (s *Set) addEntry(key, value string) {
	if followed(key, value) {
		s.Add(value)
	}
}

// followed leaves out the likes of `username: app` and `port: 5432`, which are hidden only in their Secret.
func followed(key, value string) bool {
	if plain, ok := decodeText(value); ok && isPlain(fold(plain)) {
		value = plain
	}
	return !IsPlain(value) || !IsFact(key)
}

// IsPlain reports whether a value is a word or a small number, which may recur by chance.
func IsPlain(value string) bool { return isPlain(fold(value)) }

// IsFact reports whether a key of a Secret holds the likes of a host or a user name.
func IsFact(key string) bool { return connectionFacts[lastWord(nameWords(key))] }

// AddAll remembers every string and number in a value.
func (s *Set) AddAll(value any) { eachScalar(value, s.Add) }

// AddDetails remembers connection details, by resource key and name. Each is secret, whatever its name.
func (s *Set) AddDetails(connections map[string]map[string][]byte) {
	for _, details := range connections {
		for _, value := range details {
			s.Add(string(value))
		}
	}
}

func eachScalar(value any, visit func(string)) {
	fieldpath.Walk(value, func(_ fieldpath.Path, value any) bool {
		if text, ok := scalar(value); ok {
			visit(text)
		}
		return true
	})
}

// AddOpen notes text that stands in no secret place. Its words are shown, unless it turns out to be a secret itself.
func (s *Set) AddOpen(text string) {
	s.lock()
	defer s.mu.Unlock()
	text = strings.TrimSpace(fold(text))
	for _, word := range words(text) {
		const enough = 16
		if texts := s.open[word]; len(texts) < enough && !slices.Contains(texts, text) {
			s.open[word] = append(texts, text)
		}
	}
}

// AddName notes the name of a kind, a field or an XR. Its words are always shown.
func (s *Set) AddName(name string) {
	s.lock()
	defer s.mu.Unlock()
	for _, word := range words(fold(name)) {
		s.names[word] = true
	}
}

// AddProse notes sentences of cuegate's own. Their words are shown outside quotes.
func (s *Set) AddProse(text string) {
	s.lock()
	defer s.mu.Unlock()
	for _, word := range words(fold(text)) {
		s.prose[word] = true
	}
}
