package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// Scan is what the text of a source file says about secrets. It goes by names and indentation
// alone, so that it works on templates, and on CUE and YAML that do not parse.
type Scan struct {
	lines []string
	// from has, for each line, the column from which it may be secret, or -1.
	from []int
	// read holds the names that secret lines refer to.
	read wordSet
}

var (
	// label matches `name:`, `"name":`, `name =` and `$name :=`.
	label         = regexp.MustCompile(`([$#]?[A-Za-z_][\w./-]*)"?[?!]?\s*(?::=|:(?:\s|$|["'{\[])|=[^=~])`)
	secretMention = regexp.MustCompile(`(?i)secret|stringData`)
	kindLine      = regexp.MustCompile(`\bkind"?: *["']?(\w+)`)
	variableName  = regexp.MustCompile(`\bname"?: *["']?([\w.-]+)`)
	patchTarget   = regexp.MustCompile(`toFieldPath: *["']?(\S+)`)
	reference     = regexp.MustCompile(`\$?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*`)
	action        = regexp.MustCompile(`\{\{.*?\}\}|\\\(.*?\)|\$\{.*?\}`)
	definedName   = regexp.MustCompile(`\bdefine "([^"]+)"`)
)

// ScanText reads a file.
func ScanText(text string) *Scan {
	s := &Scan{lines: strings.Split(text, "\n"), read: wordSet{}}
	s.from = slices.Repeat([]int{-1}, len(s.lines))
	mentionsSecret := secretMention.MatchString(text)
	labels := make([][][]int, len(s.lines))
	for i, line := range s.lines {
		labels[i] = label.FindAllStringSubmatchIndex(line, -1)
		s.markPlaces(i, labels[i], mentionsSecret)
	}
	// A variable or a hidden field that a secret line reads is as secret.
	for known := 0; known < len(s.read); {
		known = len(s.read)
		for i, line := range s.lines {
			for _, at := range labels[i] {
				name := line[at[2]:at[3]]
				isHelper := name[0] == '$' || name[0] == '_' || strings.HasSuffix(line[:at[2]], "let ")
				if isHelper && s.read[name] {
					s.markBlock(i, at[3])
				}
			}
			if defined := definedName.FindStringSubmatch(line); defined != nil && s.read[defined[1]] {
				s.markTemplate(i)
			}
		}
	}
	return s
}

func (s *Scan) markPlaces(i int, labels [][]int, mentionsSecret bool) {
	line := s.lines[i]
	if target := patchTarget.FindStringSubmatch(line); target != nil && isSecretTarget(target[1]) {
		first, last := s.siblings(i)
		for _, sibling := range s.lines[first : last+1] {
			if strings.Contains(sibling, "fromFieldPath") {
				s.noteReads(sibling)
			}
		}
	}
	for n, at := range labels {
		switch name := line[at[2]:at[3]]; {
		case strings.EqualFold(name, "stringData") || name == lastApplied:
			s.markBlock(i, at[3])
		case name == "data":
			if mentionsSecret && s.mayBeSecret(i) {
				s.markBlock(i, at[3])
			}
		case name == "value":
			if variable := s.sibling(i, variableName); Named("", variable, false) {
				s.markBlock(i, at[3])
			}
		case Named("-", name, false):
			parent, inList := s.parent(i)
			if n > 0 {
				parent, inList = line[labels[n-1][2]:labels[n-1][3]], strings.Contains(line[:at[2]], "{")
			}
			if Named(parent, name, inList) && (holdsCredentials[name] || !s.opensStruct(i, at[3])) {
				s.markBlock(i, at[3])
			}
		}
	}
}

func isSecretTarget(path string) bool {
	steps := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.[]"'`, r) })
	return slices.Contains(steps, "stringData") || slices.Contains(steps, "data") || Named("", lastWord(steps), false)
}

func (s *Scan) mayBeSecret(i int) bool {
	kind := s.sibling(i, kindLine)
	if kind != "" {
		return strings.Contains(kind, "ConnectionDetails") || strings.EqualFold(kind, "Secret")
	}
	// A list is an ExternalSecret's entries.
	return i+1 == len(s.lines) || !strings.HasPrefix(strings.TrimSpace(s.lines[i+1]), "- ")
}

var structStart = regexp.MustCompile(`^"?[?!]?: *(\{[^{]|\{$|[\w"]+: )`)

// opensStruct reports whether the label that ends at a column has fields for its value.
func (s *Scan) opensStruct(i, column int) bool {
	rest := strings.TrimSpace(s.lines[i][column:])
	if rest == ":" && i+1 < len(s.lines) {
		return label.MatchString(s.lines[i+1])
	}
	return structStart.MatchString(rest)
}

// indent counts a list's dash as a blank. It is -1 for a line that says nothing of the structure.
func (s *Scan) indent(i int) int {
	text := strings.TrimLeft(s.lines[i], " \t")
	if text == "" || strings.HasPrefix(text, "{{") && !strings.Contains(text, "}}:") || strings.HasPrefix(text, "# ") {
		return -1
	}
	return len(s.lines[i]) - len(strings.TrimPrefix(text, "- "))
}

func (s *Scan) startsItem(i int) bool {
	return strings.HasPrefix(strings.TrimLeft(s.lines[i], " \t"), "- ")
}

// maxSiblings keeps the scan of a huge file linear.
const maxSiblings = 200

// siblings returns the first and last line of the struct that a line is a field of.
func (s *Scan) siblings(i int) (first, last int) {
	depth := s.indent(i)
	outside := func(n int) bool {
		return s.indent(n) >= 0 && s.indent(n) < depth || strings.HasPrefix(strings.TrimSpace(s.lines[n]), "--")
	}
	startsItem := func(n int) bool { return s.indent(n) == depth && s.startsItem(n) }
	first, last = i, i
	for first > max(0, i-maxSiblings) && !startsItem(first) && !outside(first-1) {
		first--
	}
	for last+1 < min(len(s.lines), i+maxSiblings) && !startsItem(last+1) && !outside(last+1) {
		last++
	}
	return first, last
}

// sibling returns what a pattern captures on a line, or else on the nearest other field of its struct.
func (s *Scan) sibling(i int, pattern *regexp.Regexp) string {
	first, last := s.siblings(i)
	for distance := range last - first + 1 {
		for _, n := range []int{i - distance, i + distance} {
			if n < first || n > last || s.indent(n) != s.indent(i) {
				continue
			}
			if match := pattern.FindStringSubmatch(s.lines[n]); match != nil {
				return match[1]
			}
		}
	}
	return ""
}

// parent returns the name of the field around a line, and whether the line is in an item of it.
func (s *Scan) parent(i int) (name string, inList bool) {
	first, _ := s.siblings(i)
	if s.startsItem(first) {
		return "data", true
	}
	if first == 0 {
		return "", false
	}
	all := label.FindAllStringSubmatch(s.lines[first-1], -1)
	if len(all) == 0 {
		return "", true
	}
	return all[len(all)-1][1], strings.Contains(s.lines[first-1], "[")
}

// markBlock marks a line from a column on, and the lines that are indented below it.
func (s *Scan) markBlock(i, column int) {
	s.mark(i, column)
	depth := s.indent(i)
	rest := strings.TrimSpace(s.lines[i][column:])
	if depth < 0 {
		return
	}
	isOpen := strings.ContainsAny(rest[max(len(rest)-1, 0):], ":|->")
	for n := i + 1; n < len(s.lines) && (s.indent(n) > depth || s.indent(n) < 0 && isOpen); n++ {
		s.mark(n, 0)
	}
}

func (s *Scan) markTemplate(i int) {
	for n := i; n < len(s.lines); n++ {
		s.mark(n, 0)
		if strings.Contains(s.lines[n], "end ") || strings.Contains(s.lines[n], "end}}") {
			return
		}
	}
}

func (s *Scan) mark(i, column int) {
	if s.from[i] < 0 || column < s.from[i] {
		s.from[i] = column
		s.noteReads(s.lines[i][column:])
	}
}

func (s *Scan) noteReads(text string) {
	for _, path := range reference.FindAllString(label.ReplaceAllString(text, " "), -1) {
		steps := strings.Split(path, ".")
		s.read[path] = true
		s.read[lastWord(steps)] = true
		// In $xr.spec.password, only one field of the variable is read.
		if !slices.Contains(steps, "spec") && !slices.Contains(steps, "metadata") && steps[0][0] != '$' {
			s.read[steps[0]] = true
		}
	}
}

// Hides reports whether a line, counted from 1, may hold a secret.
func (s *Scan) Hides(line int) bool { return line >= 1 && line <= len(s.from) && s.from[line-1] >= 0 }

// values returns the literals in the secret places of YAML or a template.
func (s *Scan) values() []entry {
	var entries []entry
	for i, line := range s.lines {
		if s.from[i] < 0 {
			continue
		}
		key := ""
		text := line[s.from[i]:]
		if at := label.FindStringSubmatchIndex(text); at != nil && s.from[i] == 0 {
			key, text = text[at[2]:at[3]], text[at[3]:]
		}
		for _, literal := range literals(text) {
			entries = append(entries, entry{key, literal})
		}
	}
	return entries
}

// entry is a secret literal, with the name of the field that it goes to, if that is known.
type entry struct{ key, value string }

var (
	// fieldArgument matches the calls whose quoted arguments are names, and not values.
	fieldArgument = regexp.MustCompile(`\b(index|get|dig|hasKey|include|template|define|eq|ne|fail|required)\b[^|)]*`)
	comment       = regexp.MustCompile(`(^|\s)(#|//) .*`)
)

// literals returns what the rest of a line spells out: the quotations in its actions, and the text between them.
func literals(text string) []string {
	var found []string
	for _, inner := range action.FindAllString(text, -1) {
		found = append(found, quotation.FindAllString(fieldArgument.ReplaceAllString(inner, ""), -1)...)
	}
	text = action.ReplaceAllString(comment.ReplaceAllString(text, ""), "\n")
	if before, _, inAction := strings.Cut(text, "}}"); inAction && strings.Contains(before, "=") {
		found = append(found, quotation.FindAllString(fieldArgument.ReplaceAllString(before, ""), -1)...)
	} else {
		found = append(found, strings.Split(label.ReplaceAllString(text, "\n"), "\n")...)
	}
	for i, literal := range found {
		found[i] = strings.Trim(literal, " \t:=\"'`{}[],|>-")
	}
	return slices.DeleteFunc(found, func(literal string) bool { return literal == "" || literal == "true" || literal == "false" })
}

// teach tells a set the labels of the file, and the text that stands in no secret place.
func (s *Scan) teach(set *Set) {
	for i, line := range s.lines {
		line = comment.ReplaceAllString(line, "")
		if first := label.FindStringSubmatchIndex(line); first != nil && strings.Trim(line[:first[2]], " \t-\"") == "" {
			set.AddName(line[first[2]:first[3]])
		}
		if s.from[i] >= 0 {
			continue
		}
		for _, inner := range Embedded(action.ReplaceAllString(line, "$$")) {
			set.Add(inner)
		}
		for _, quoted := range quotation.FindAllString(line, -1) {
			set.AddOpen(strings.Trim(quoted, "\"'`"))
		}
		line = quotation.ReplaceAllString(line, " ")
		for _, match := range label.FindAllStringSubmatch(line, -1) {
			set.AddName(match[1])
		}
		for _, rest := range chunk.FindAllString(label.ReplaceAllString(line, " "), -1) {
			set.AddOpen(strings.Trim(rest, "{}[]"))
		}
	}
}

var (
	urlPassword = regexp.MustCompile(`://[^\s:/@"]*:([^\s/@"]+)@`)
	assignment  = regexp.MustCompile(`([A-Za-z_][\w.-]*)"?(?:=|": ?| = )["']?([^\s"'&;,$][^\s"'&;,]*)`)
)

func urlPasswords(text string) []span {
	var found []span
	for _, at := range urlPassword.FindAllStringSubmatchIndex(text, -1) {
		// A placeholder is no password.
		if !strings.ContainsAny(text[at[2]:at[2]+1], `$\{%`) {
			found = append(found, span{at[2], at[3]})
		}
	}
	return found
}

// Embedded returns the secrets within a string: a URL's password, `--password=x`, or a file's own secret places.
func Embedded(text string) []string {
	if !strings.ContainsAny(text, "@=\n\"") {
		return nil
	}
	var found []string
	for _, password := range urlPasswords(text) {
		found = append(found, text[password.start:password.end])
	}
	lower := strings.ToLower(text)
	if !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(lower, stem) }) {
		return found
	}
	for _, match := range assignment.FindAllStringSubmatch(text, -1) {
		if Named("", match[1], false) && match[2] != "true" && match[2] != "false" {
			found = append(found, match[2])
		}
	}
	if strings.Contains(text, "\n") {
		for _, entry := range ScanText(text).values() {
			found = append(found, entry.value)
		}
	}
	return found
}
