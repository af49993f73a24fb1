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
	// read holds the names that secret lines refer to. For $db.host, it also has "$db." and ".host".
	read wordSet
	// inPatch is set for the lines that compute a secret patch's value.
	inPatch map[int]bool
}

var (
	// label matches `name:`, `"name":`, `name =` and `$name :=`.
	label         = regexp.MustCompile(`([$#]?[A-Za-z_][\w./-]*)"?[?!]?\s*(?::=|:(?:\s|$|["'{\[])|=[^=~])`)
	secretMention = regexp.MustCompile(`(?i)secret|stringData`)
	kindLine      = regexp.MustCompile(`\bkind"?: *["']?(\w+)`)
	variableName  = regexp.MustCompile(`\bname"?: *["']?([\w.-]+)`)
	reference     = regexp.MustCompile(`\$?[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*`)
	action        = regexp.MustCompile(`\{\{.*?\}\}|\\\(.*?\)|\$\{.*?\}`)
	variableUse   = regexp.MustCompile(`\$\w+`)
	setCall       = regexp.MustCompile(`\bset \(?(\$\w+)\S* "([^"]*)"`)
	definedName   = regexp.MustCompile(`\bdefine "([^"]+)"`)
)

// ScanText reads a file.
func ScanText(text string) *Scan {
	s := &Scan{lines: strings.Split(text, "\n"), read: wordSet{}, inPatch: map[int]bool{}}
	s.from = slices.Repeat([]int{-1}, len(s.lines))
	mentionsSecret := secretMention.MatchString(text)
	labels := make([][][]int, len(s.lines))
	for i, line := range s.lines {
		labels[i] = label.FindAllStringSubmatchIndex(line, -1)
		s.markPlaces(i, labels[i], mentionsSecret)
		s.markPatch(i, mentionsSecret)
		s.markArguments(i)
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
				} else if s.read[name+"."] {
					s.markHolder(i, at[3])
				}
			}
			if at := setCall.FindStringSubmatchIndex(line); at != nil {
				if name := line[at[2]:at[3]]; s.read[name] || s.read[name+"."] && s.read[line[at[4]:at[5]]] {
					s.markBlock(i, at[1])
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

// markHolder marks the definition of a variable of which a secret line reads a field. One that
// spells out no value, such as `$xr := .observed.composite.resource`, only passes the question on.
func (s *Scan) markHolder(i, column int) {
	definition, _, isClosed := strings.Cut(s.lines[i][column:], "}}")
	if !isClosed || strings.ContainsAny(fieldArgument.ReplaceAllString(definition, ""), "\"`") {
		s.markBlock(i, column)
		return
	}
	for _, name := range variableUse.FindAllString(definition, -1) {
		s.read[name+"."] = true
	}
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
	// An action may run over several lines.
	if strings.LastIndex(s.lines[i], "{{") > strings.LastIndex(s.lines[i], "}}") {
		for n := i + 1; n < min(len(s.lines), i+maxSiblings) && (n == i+1 || !strings.Contains(s.lines[n-1], "}}")); n++ {
			s.mark(n, 0)
		}
	}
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
		if steps[0][0] == '$' {
			s.read[steps[0]+"."] = true
			s.read["."+lastWord(steps)] = true
		} else if !slices.Contains(steps, "spec") && !slices.Contains(steps, "metadata") {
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
		text := dictCall.ReplaceAllStringFunc(line[s.from[i]:], s.dictValues)
		if s.inPatch[i] {
			text = patchSetting.ReplaceAllString(text, "")
		}
		if at := label.FindStringSubmatchIndex(text); at != nil && s.from[i] == 0 {
			key, text = text[at[2]:at[3]], text[at[3]:]
		}
		for _, literal := range literals(text) {
			entries = append(entries, entry{key, literal})
		}
	}
	return entries
}

var (
	dictPair = regexp.MustCompile(`\s+"([^"]*)"\s+("(?:[^"\\]|\\.)*"|[^\s"()}]+)`)
	dictCall = regexp.MustCompile(`\bdict(?:` + dictPair.String() + `)+`)
)

// dictValues drops the keys of a call to dict, and the likes of a name or a host that no secret line reads.
func (s *Scan) dictValues(call string) string {
	kept := []string{"dict"}
	for _, pair := range dictPair.FindAllStringSubmatch(call, -1) {
		key, value := pair[1], pair[2]
		if !IsFact(key) || s.read["."+key] && followed(key, strings.Trim(value, `"`)) {
			kept = append(kept, value)
		}
	}
	return strings.Join(kept, " ")
}

// entry is a secret literal, with the name of the field that it goes to, if that is known.
type entry struct{ key, value string }

var (
	// fieldArgument matches the calls whose quoted arguments are names, and not values.
	fieldArgument = regexp.MustCompile(`\b(index|get|get[A-Z]\w+|dig|hasKey|include|template|define|eq|ne|fail|required)\b[^|)]*`)
	comment       = regexp.MustCompile(`(^|\s)(#|//) .*`)
)

// literals returns what the rest of a line spells out: the quotations in its actions, and the text between them.
func literals(text string) []string {
	var found []string
	for _, inner := range action.FindAllString(text, -1) {
		found = append(found, quotation.FindAllString(fieldArgument.ReplaceAllString(inner, ""), -1)...)
	}
	text = action.ReplaceAllString(comment.ReplaceAllString(text, ""), "\n")
	if before, _, inAction := strings.Cut(text, "}}"); inAction && strings.ContainsAny(before, `="`) {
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
	// Most lines of a long manifest repeat an earlier one, and teach nothing new.
	taught := map[string]bool{}
	for i, line := range s.lines {
		if taught[strings.TrimSpace(line)] {
			continue
		}
		line = comment.ReplaceAllString(line, "")
		if first := label.FindStringSubmatchIndex(line); first != nil && strings.Trim(line[:first[2]], " \t-\"") == "" {
			set.AddName(line[first[2]:first[3]])
		}
		if s.from[i] >= 0 {
			continue
		}
		literal := action.ReplaceAllString(line, "$$$$")
		for _, inner := range Embedded(literal) {
			set.Add(inner)
		}
		if flag.MatchString(literal) {
			for _, inner := range flagValues(s.commandBefore(i), literal) {
				set.Add(inner)
			}
		} else {
			taught[strings.TrimSpace(s.lines[i])] = true // what a flag takes depends on the lines before it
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
