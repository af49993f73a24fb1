package yamlfile

import (
	"bytes"
	"regexp"
)

// Alias stands among the results of WordsAfter for a value that only a parser can tell.
const Alias = "*"

// wordAfterKey passes over a comment, a line break, an anchor and a quote. It passes over a
// no-break space too, so that the file gets parsed and the fault is reported.
var wordAfterKey = regexp.MustCompile(`^["']?[ \t]*:(?:\s*#.*)*[\s\x{a0}]*(?:&\S+\s+)?(?:[>|]-\s+|["'])?(\*|[A-Za-z0-9][A-Za-z0-9.-]*)`)

// WordsAfter returns the distinct words that follow `key:`, in block YAML, flow YAML and JSON alike.
// A word ends at a slash, so that of an apiVersion is its group. It is far quicker than parsing,
// and tells which files are worth that.
func WordsAfter(data []byte, key string) []string {
	const lookAhead = 400
	seen := map[string]bool{}
	var words []string
	for {
		_, rest, found := bytes.Cut(data, []byte(key))
		if !found {
			return words
		}
		data = rest
		// Most are words in a description.
		if next := bytes.TrimLeft(rest, ` "'`); len(next) == 0 || next[0] != ':' {
			continue
		}
		match := wordAfterKey.FindSubmatch(rest[:min(len(rest), lookAhead)])
		// A word before a colon is the first key of a mapping.
		if match == nil || bytes.HasPrefix(rest[len(match[0]):], []byte(":")) {
			continue
		}
		if word := string(match[1]); !seen[word] {
			seen[word] = true
			words = append(words, word)
		}
	}
}
