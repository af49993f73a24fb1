package secrets

import (
	"regexp"
	"slices"
	"strings"
)

var (
	urlPassword = regexp.MustCompile(`://[^\s:/@"]*:([^\s/@"]+)@`)
	assignment  = regexp.MustCompile(`([A-Za-z_][\w.-]*)"?(?:=|": ?| = )["']?([^\s"'&;,$][^\s"'&;,]*)`)
	header      = regexp.MustCompile(`\b([A-Z]\w*(?:-\w+)+): *([^\s"'$][^\s"']*)`)
	// authorization matches the header with its scheme, and scheme a value that has only that.
	authorization = regexp.MustCompile(`(?i)authorization["']?[:= ] *["']?(?:bearer|basic|token|apikey) +([\w.~+/=-]+)`)
	scheme        = regexp.MustCompile(`\b(Bearer|Basic) +([\w.~+/=-]+)`)
	lowerWord     = regexp.MustCompile(`^[a-z]+\.?$`)
)

// Embedded returns the secrets within a string: a URL's password, `--password x`, a header's
// credentials, or a file's own secret places.
func Embedded(text string) []string {
	if !strings.ContainsAny(text, "@=:\n\" \t") {
		return nil
	}
	found := authorizations(text)
	for _, password := range urlPasswords(text) {
		found = append(found, text[password.start:password.end])
	}
	found = append(found, flagValues("", text)...)
	// In YAML, a short flag may be an item of a list, with its value on the next line.
	listsAFlag := strings.Contains(text, "- -")
	if !hasStem(text) && !listsAFlag {
		return found
	}
	for _, match := range slices.Concat(assignment.FindAllStringSubmatch(text, -1), header.FindAllStringSubmatch(text, -1)) {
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

func authorizations(text string) []string {
	var found []string
	if strings.Contains(strings.ToLower(text), "authorization") {
		for _, match := range authorization.FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
	}
	if !strings.Contains(text, "Bearer ") && !strings.Contains(text, "Basic ") {
		return found
	}
	// Without the header's name, these may be the words of a sentence.
	for _, match := range scheme.FindAllStringSubmatch(text, -1) {
		login, _ := decodeText(match[2])
		if match[1] == "Bearer" && !lowerWord.MatchString(match[2]) || strings.Contains(login, ":") {
			found = append(found, match[2])
		}
	}
	return found
}
