package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// minLength is the shortest value that is followed. Shorter ones are hidden only in their place.
	minLength = 4
	// window is the shortest piece of a value that is found within other text.
	window = 8
	// maxEncodings bounds how often text is decoded.
	maxEncodings = 3
)

// fold makes text comparable, and keeps its length: lower case, with blanks for escaped line breaks.
func fold(text string) string {
	folded := []byte(text)
	for i, c := range folded {
		switch {
		case c >= 'A' && c <= 'Z':
			folded[i] = c + 'a' - 'A'
		case i > 0 && folded[i-1] == '\\' && (c == 'n' || c == 't' || c == 'r'):
			folded[i-1] = ' '
			folded[i] = ' '
		}
	}
	return string(folded)
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

var plain = regexp.MustCompile(`^([a-z]{1,12}|[0-9]{1,5})$`)

func isPlain(folded string) bool { return plain.MatchString(folded) }

func inWord(text string, i int) bool {
	return i >= 0 && i < len(text) && (text[i] >= 'a' && text[i] <= 'z' || text[i] >= '0' && text[i] <= '9')
}

// span is a range of bytes in a text.
type span struct{ start, end int }

func spansOf(pattern *regexp.Regexp, text string) []span {
	var spans []span
	for _, at := range pattern.FindAllStringIndex(text, -1) {
		spans = append(spans, span{at[0], at[1]})
	}
	return spans
}

// merged sorts spans, and joins those that touch.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var joined []span
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.start <= joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func hide(text string, spans []span) string {
	var out strings.Builder
	done := 0
	for _, s := range merged(spans) {
		out.WriteString(text[done:s.start])
		out.WriteString(Hidden)
		done = s.end
	}
	return out.String() + text[done:]
}

// matches returns the stretches of folded text that a secret has too.
func (k knowledge) matches(folded string) []span {
	var found []span
	for i := range len(folded) {
		if i+window <= len(folded) && k.hasWindow(folded[i:i+window]) {
			found = append(found, span{i, i + window})
		}
		if inWord(folded, i-1) && inWord(folded, i) {
			continue
		}
		for end := i + minLength; end < i+window && end <= len(folded); end++ {
			if inWord(folded, end-1) && inWord(folded, end) {
				continue
			}
			short := folded[i:end]
			if k.any(func(s *Set) bool { return s.values[short] || s.parts[short] }) {
				found = append(found, span{i, end})
			}
		}
	}
	return merged(found)
}

var (
	quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*(?:"|$)|` + "`[^`]*`" + `|\B'(?:[^'\\]|\\.)*'`)
	// prose is one word, or several with blanks between them.
	prose = regexp.MustCompile(`^[^a-z0-9]*[a-z]+([,.:;]? +[a-z]+)*[^a-z0-9]*$`)
)

// find returns where text gives a secret away. With isValue, all of it counts as quoted.
func (k knowledge) find(text string, isValue bool, depth int) []span {
	folded := fold(text)
	quotes := spansOf(quotation, text)
	var found []span
	for _, match := range k.matches(folded) {
		for inWord(folded, match.start) && inWord(folded, match.start-1) {
			match.start--
		}
		for inWord(folded, match.end-1) && inWord(folded, match.end) {
			match.end++
		}
		quoted := isValue || slices.ContainsFunc(quotes, func(q span) bool { return q.start <= match.start && match.start < q.end })
		if !k.isChance(folded, match, quoted) {
			found = append(found, match)
		}
	}
	if depth < maxEncodings {
		found = append(found, k.findEncoded(text, depth)...)
	}
	return found
}

// isChance reports whether a match would be there without the secret.
func (k knowledge) isChance(folded string, match span, quoted bool) bool {
	text := folded[match.start:match.end]
	all := words(text)
	if len(all) > 0 && !slices.ContainsFunc(all, func(word string) bool { return !k.isOpen(word) }) {
		return true
	}
	if text == "hidden" {
		return true
	}
	if quoted || !prose.MatchString(text) {
		return false
	}
	if !k.isValue(text) {
		return !slices.ContainsFunc(all, func(word string) bool { return len(word) > 2*window })
	}
	inPath := strings.HasSuffix(folded[:match.start], ".") || strings.HasPrefix(folded[match.end:], ".") && inWord(folded, match.end+1)
	return isPlain(text) && (inPath || k.any(func(s *Set) bool { return s.prose[text] }))
}

var (
	base64Run  = regexp.MustCompile(`[A-Za-z0-9+/_-]{6,}={0,2}`)
	hexRun     = regexp.MustCompile(`[0-9A-Fa-f]{8,}`)
	escapedRun = regexp.MustCompile(`[^\s"]*(%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4})[^\s"]*`)
	urlSafe    = strings.NewReplacer("-", "+", "_", "/", "=", "")
)

// encodings each give what a run of text may stand for, wherever in it the encoding starts.
var encodings = []struct {
	run    *regexp.Regexp
	decode func(string) []string
}{
	{base64Run, func(run string) (texts []string) {
		run = urlSafe.Replace(run)
		for skip := range 4 {
			data, _ := base64.RawStdEncoding.DecodeString(run[skip:]) // what comes before a fault will do
			texts = append(texts, string(data))
		}
		return texts
	}},
	{hexRun, func(run string) (texts []string) {
		for skip := range 2 {
			data, _ := hex.DecodeString(run[skip:]) // as above
			texts = append(texts, string(data))
		}
		return texts
	}},
	{escapedRun, func(run string) []string {
		query, _ := url.QueryUnescape(run) // "" holds no secret
		quoted, _ := strconv.Unquote(`"` + run + `"`)
		return slices.DeleteFunc([]string{query, quoted}, func(text string) bool { return text == run })
	}},
}

func (k knowledge) findEncoded(text string, depth int) []span {
	var found []span
	holdsSecret := func(decoded string) bool { return len(k.find(decoded, true, depth+1)) > 0 }
	for _, encoding := range encodings {
		for _, run := range spansOf(encoding.run, text) {
			if slices.ContainsFunc(encoding.decode(text[run.start:run.end]), holdsSecret) {
				found = append(found, run)
			}
		}
	}
	return found
}

func (s *Set) scrub(text string, isValue bool) string {
	found := urlPasswords(text)
	if k := s.knowledge(); !k.empty() {
		found = append(found, k.find(text, isValue, 0)...)
	}
	return hide(text, found)
}

// Scrub returns a sentence with every secret in it hidden.
func (s *Set) Scrub(sentence string) string {
	if sentence == "" {
		return ""
	}
	return s.scrub(sentence, false)
}

// Holds reports whether a value, or a line of source, gives a secret away.
func (s *Set) Holds(text string) bool { return s.scrub(text, true) != text }

// Mask returns a copy of a value with every secret in it hidden.
func (s *Set) Mask(value any) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			masked[s.Scrub(key)] = s.Mask(value[key])
		}
		return masked
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = s.Mask(item)
		}
		return masked
	case string:
		if len(value) < minLength && s.Has(value) {
			return Hidden
		}
		return s.scrub(value, true)
	}
	if text, isNumber := scalar(value); isNumber && s.Holds(text) {
		return Hidden
	}
	return value
}

var (
	chunk  = regexp.MustCompile(`[^\s"'(),;]+`)
	number = regexp.MustCompile(`\b[0-9][0-9A-Za-z.]*`)
)

// OnlyOpen hides each stretch of a computed text that has a word which is not known to be open.
func (s *Set) OnlyOpen(text string) string { return s.onlyOpen(text, spansOf(chunk, text)) }

// OnlyOpenValues is OnlyOpen for a sentence, in which only quotations and numbers are computed.
// A quotation that is not open is hidden whole.
func (s *Set) OnlyOpenValues(sentence string) string {
	return s.onlyOpen(sentence, merged(append(spansOf(quotation, sentence), spansOf(number, sentence)...)))
}

// HideValues hides every quotation and number in a sentence.
func HideValues(sentence string) string { return (&Set{}).OnlyOpenValues(sentence) }

func (s *Set) onlyOpen(text string, computed []span) string {
	k := s.knowledge()
	found := k.find(text, false, 0)
	for _, part := range computed {
		folded := fold(text[part.start:part.end])
		closed := k.isValue(strings.Trim(folded, "\"'`")) && !k.isName(folded)
		if closed || slices.ContainsFunc(words(folded), func(word string) bool { return word != "hidden" && !k.isOpen(word) }) {
			found = append(found, part)
		}
	}
	return hide(text, found)
}

// isName reports whether folded text, without quotes, is a name.
func (k knowledge) isName(folded string) bool {
	return k.any(func(s *Set) bool { return s.names[folded] })
}
