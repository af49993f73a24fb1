package specgen

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuegate/cuegate/internal/data/memo"
)

// words are valid as nearly any name. They are too short to be taken for a secret's value.
var words = []string{"acme", "blue", "cafe", "dune"}

// prose is what a person types where nothing says otherwise.
const prose = "Two words & more!"

// numeral is text that YAML reads as a number. Only a setting gets it: nobody names a region so.
const numeral = "8080"

// The lengths of long text: where no limit is stated it passes those on names and labels.
const (
	longText    = 300
	longestText = 1100
)

// formats has two values for each format that the API server checks.
var formats = map[string][]string{
	"date-time": {"2024-02-29T10:00:00Z", "2024-12-31T23:59:59.5+01:00"},
	"date":      {"2024-02-29", "2024-12-31"},
	"duration":  {"1h", "1h30m"},
	"byte":      {"YWNtZQ==", "Ymx1ZQ=="},
	"uuid":      {"3f2504e0-4f89-41d3-9a0c-0305e82c3301", "9b2c1d3e-4f89-41d3-9a0c-0305e82c3302"},
	"uri":       {"https://example.com", "https://example.org:8443/a?b=c"},
	"email":     {"acme@example.com", "blue+x@example.org"},
	"hostname":  {"example.com", "Example.org"},
	"ipv4":      {"192.0.2.1", "0.0.0.0"},
	"ipv6":      {"2001:db8::1", "::"},
	"cidr":      {"192.0.2.0/24", "2001:db8::/32"},
	"mac":       {"00:00:5e:00:53:01", "00-00-5E-00-53-02"},
}

// everyday values read better than what is drawn from the pattern that they match.
var everyday = []string{"192.0.2.1", "192.0.2.0/24", "2001:db8::1", "2001:db8::/32", "acme.example.com", "acme:1.0"}

var compiled memo.Map[string, *regexp.Regexp]

// Matches reports whether a pattern matches the text.
func Matches(pattern, text string) bool {
	re := compiled.Get(pattern, func() *regexp.Regexp {
		re, _ := regexp.Compile(pattern) // the API server refuses a CRD with a bad one
		return re
	})
	return re != nil && re.MatchString(text)
}

// describes reports whether the text is what a pattern or a format asks for.
func (a alternative) describes(text string) bool {
	return formats[a.format] != nil || len(a.patterns) > 0 && !slices.ContainsFunc(a.patterns, func(p string) bool { return !Matches(p, text) })
}

func (a alternative) lengths() (shortest, longest int) {
	longest = longText
	if a.maxLength != nil {
		longest = int(min(*a.maxLength, longestText))
	}
	if a.minLength != nil {
		shortest = int(min(*a.minLength, longestText))
	}
	return shortest, max(shortest, longest)
}

// draw returns texts in a style, of which some may not satisfy all of the alternative.
func (a alternative) draw(style style) []string {
	shortest, longest := a.lengths()
	style.length = min(max(style.length, shortest), longest)
	if len(a.patterns) == 0 {
		return []string{parse("^[a-z]*$").draw(style)}
	}
	var texts []string
	for _, pattern := range a.patterns {
		texts = append(texts, parse(pattern).draw(style))
	}
	if len(texts) > 1 {
		// A prefix, a part and a suffix are satisfied together by all three in a row.
		style.length = 0
		parts := make([]string, len(a.patterns))
		for i, pattern := range slices.SortedStableFunc(slices.Values(a.patterns), func(p, q string) int { return parse(p).order() - parse(q).order() }) {
			parts[i] = parse(pattern).draw(style)
		}
		texts = append(texts, strings.Join(parts, ""))
	}
	return texts
}

func (s *Space) addTexts(f *Field, a alternative) {
	free := len(a.patterns) == 0 && formats[a.format] == nil
	add := func(text string, role role) {
		f.add(Choice{Kind: Text, Value: text, Free: free}, f.firstOr(role))
	}
	draw := func(style style, kind Kind, role role) {
		if text, ok := f.drawn(a, style); ok {
			f.add(Choice{Kind: kind, Value: text, Free: free, style: style}, f.firstOr(role))
		}
	}
	f.addKnown()
	if values := formats[a.format]; values != nil {
		add(values[0], ordinary)
		add(values[1], ordinary)
		return
	}
	if !free {
		if all := parse(a.patterns[0]).all(fewValues); all != nil {
			for _, text := range all {
				add(text, toggle)
			}
			return
		}
	}
	if f.values() == 0 && !free && !f.valid(words[0]) {
		if i := slices.IndexFunc(everyday, a.describes); i >= 0 {
			add(everyday[i], extra)
		}
	}
	// Where a seed or a default shows what free text must look like, a mere word is a guess.
	unusual := extra
	if free {
		unusual = hostile
	}
	draw(plainStyle(0), Text, unusual)
	for _, text := range HintedTexts(s.options.Hints, f.Name) {
		add(text, ordinary)
	}
	shortest, longest := a.lengths()
	for _, n := range s.options.Hints.Of(f.Name).Numbers {
		if n > 1 && n < float64(longest) {
			draw(style{length: int(n)}, Long, unusual)
			draw(style{length: int(n) + 1}, Long, unusual)
		}
	}
	if free {
		odd := prose + strings.Repeat("!", max(0, shortest-len(prose)))
		f.add(Choice{Kind: Text, Value: odd[:min(len(odd), longest)], Free: true}, hostile)
		f.add(Choice{Kind: Text, Value: "", Free: true}, hostile)
		if hints := s.options.Hints; hints != nil && hints.PrintsYAML && f.isSetting() {
			f.add(Choice{Kind: Text, Value: numeral, Free: true}, hostile)
		}
		if text, ok := f.drawn(a, style{length: longest}); ok {
			f.add(Choice{Kind: Long, Value: text, Free: true, style: style{length: longest}}, hostile)
		}
		return
	}
	draw(style{}, Text, ordinary)
	draw(style{length: longest}, Long, extreme)
	draw(style{length: longest, wide: true}, Long, extra)
	for _, style := range parse(a.patterns[0]).styles(s.options.Deep) {
		draw(style, Text, style.role)
	}
}

// drawn returns the first text in a style that the field admits.
func (f *Field) drawn(a alternative, style style) (string, bool) {
	for _, text := range a.draw(style) {
		if utf8.ValidString(text) && f.valid(text) {
			return text, true
		}
	}
	return "", false
}

// Shortened returns a Long choice with another length, or nil where the field admits none.
func (c *Choice) Shortened(length int) *Choice {
	shorter := *c
	shorter.id, shorter.style.length = 0, length
	for _, a := range alternatives(c.Field.Schema) {
		if text, ok := c.Field.drawn(a, shorter.style); ok && a.typ == "string" && len(a.enum) == 0 {
			shorter.Value = text
			return &shorter
		}
	}
	return nil
}

// Strained returns a match of a pattern that is hard to take: it has about a length, starts with a
// digit where it may, and holds the odd characters that the pattern admits.
func Strained(pattern string, length int) string {
	p := parse(pattern)
	prefer := "1"
	for _, r := range oddCharacters {
		if p.admits(r) {
			prefer += string(r) + "1"
		}
	}
	return p.draw(style{length: length, prefer: prefer})
}

// Plain returns a match of a pattern that has about a length, and is as plain as it can be.
func Plain(pattern string, length int) string { return parse(pattern).draw(style{length: length}) }
