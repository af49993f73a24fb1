package external

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// inlineSource is the text in a step's input, in whatever language, as a list of lines.
type inlineSource struct{ lines []line }

type line struct {
	text string
	// place takes an offset in text.
	place func(offset int) source.Place
}

func scan(input *yamlfile.Document) *inlineSource {
	s := &inlineSource{}
	fieldpath.Walk(input.Value, func(path fieldpath.Path, value any) bool {
		text, isText := value.(string)
		// The input's own apiVersion and kind name nothing.
		if !isText || len(path) == 1 && (path[0].Key == "apiVersion" || path[0].Key == "kind") {
			return true
		}
		inside := input.Inside(slices.Clone(path))
		end := 0
		for part := range strings.Lines(text) {
			start := end
			end += len(part)
			if !comment.MatchString(part) {
				s.lines = append(s.lines, line{strings.TrimSuffix(part, "\n"), func(offset int) source.Place { return inside(start + offset) }})
			}
		}
		return true
	})
	return s
}

var (
	comment = regexp.MustCompile(`^\s*(#|//)`)
	quoted  = regexp.MustCompile(`"([^"\\]*)"|'([^'\\]*)'`)
	// namesResource matches the ways in which templates, KCL, Python and CUE give a resource its name.
	namesResource = regexp.MustCompile(`(?i)resource-?name|resources\b`)
	branches      = regexp.MustCompile(`\b(if|elif|for|range|with|match)\b`)
	member        = regexp.MustCompile(`[."'](\w+)`)
	// comparison is a field, an operator, and a string or a number.
	comparison = regexp.MustCompile(`(\w+)["'\])]*\s*(?:[=!<>]=|[<>])\s*(?:"([^"\\]*)"|'([^'\\]*)'|(-?\d+(?:\.\d+)?))`)
)

func (s *inlineSource) holds(text string) bool {
	return text != "" && slices.ContainsFunc(s.lines, func(l line) bool { return strings.Contains(l.text, text) })
}

var connectionDetails = regexp.MustCompile(`(?i)connection_?details`)

func (s *inlineSource) readsConnections() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool { return connectionDetails.MatchString(l.text) })
}

// placeOfName returns the one line that spells a name as a value, or the zero Place. Of several, it takes
// the one that gives a resource its name, if that is one.
func (s *inlineSource) placeOfName(name string) source.Place {
	if name == "" {
		return source.Place{}
	}
	word := regexp.QuoteMeta(name)
	asValue := regexp.MustCompile(`["'](` + word + `)["']|(?:^|[:=]\s+)(` + word + `)\s*$`)
	var all, naming []source.Place
	for _, l := range s.lines {
		match := asValue.FindStringSubmatchIndex(l.text)
		if match == nil {
			continue
		}
		at := l.place(max(match[2], match[4]))
		all = append(all, at)
		if namesResource.MatchString(l.text) {
			naming = append(naming, at)
		}
	}
	for _, places := range [][]source.Place{naming, all} {
		if len(places) == 1 {
			return places[0]
		}
	}
	return source.Place{}
}

// placeOfMessage finds a sentence of the author's in a fatal result. The function was then told to fail,
// by an assert, a raise or the like.
func (s *inlineSource) placeOfMessage(message string) (source.Place, bool) {
	const fewestWords = 3
	for _, l := range s.lines {
		// An error may quote the line that it happened on, which proves nothing.
		rest := strings.ReplaceAll(message, strings.TrimSpace(l.text), "")
		for _, match := range quoted.FindAllStringIndex(l.text, -1) {
			// What follows a format's first verb or field differs in the message.
			sentence := l.text[match[0]+1 : match[1]-1]
			if end := strings.IndexAny(sentence, "%{$"); end >= 0 {
				sentence = sentence[:end]
			}
			if len(strings.Fields(sentence)) >= fewestWords && strings.Contains(rest, sentence) {
				return l.place(match[0]), true
			}
		}
	}
	return source.Place{}, false
}

// addHints tells the search which fields decide something, and what they are compared with.
func (s *inlineSource) addHints(reading *step.Reading) {
	for _, l := range s.lines {
		if branches.MatchString(l.text) {
			for _, match := range member.FindAllStringSubmatch(l.text, -1) {
				reading.Hint([]string{match[1]}).Branches = true
			}
		}
		for _, match := range comparison.FindAllStringSubmatch(l.text, -1) {
			hint := reading.Hint([]string{match[1]})
			hint.Branches = true
			if number, err := strconv.ParseFloat(match[4], 64); err == nil {
				hint.Numbers = append(hint.Numbers, number)
			} else {
				hint.Texts = append(hint.Texts, cmp.Or(match[2], match[3]))
			}
		}
	}
}
