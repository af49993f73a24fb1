package loaded

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/data/memo"
)

// spelling is what a CUE file can name.
type spelling struct {
	// words holds its strings, and the definitions that it takes from other packages.
	words map[string]bool
	// kinds has a pattern for each `kind` that is computed.
	kinds []*regexp.Regexp
}

// spellings goes by content, since every module has a copy of the library.
var spellings memo.Map[[sha256.Size]byte, spelling]

// MayName reports whether a CUE file has one of some words as a string, or may compute a kind.
func MayName(text []byte, kind string, words []string) bool {
	s := spellings.Get(sha256.Sum256(text), func() spelling { return readSpelling(text) })
	return slices.ContainsFunc(words, func(word string) bool { return word != "" && s.words[word] }) ||
		slices.ContainsFunc(s.kinds, func(pattern *regexp.Regexp) bool { return pattern.MatchString(kind) })
}

func readSpelling(text []byte) spelling {
	s := spelling{words: map[string]bool{}}
	file, _ := parser.ParseFile("", append([]byte{}, text...)) // the module's own check reports it
	if file == nil {
		return s
	}
	ast.Walk(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BasicLit:
			if word, err := literal.Unquote(n.Value); err == nil {
				s.words[word] = true
			}
		case *ast.SelectorExpr:
			if name, _, _ := ast.LabelName(n.Sel); strings.HasPrefix(name, "#") {
				s.words[name[1:]] = true
			}
		case *ast.Field:
			if name, _, _ := ast.LabelName(n.Label); name == "kind" && isComputed(n.Value) {
				s.kinds = append(s.kinds, regexp.MustCompile("^"+patternOf(n.Value)+"$"))
			}
		}
		return true
	}, nil)
	return s
}

func isComputed(expr ast.Expr) bool {
	switch x := expr.(type) {
	case *ast.Interpolation, *ast.CallExpr:
		return true
	case *ast.BinaryExpr:
		return x.Op == token.ADD
	}
	return false
}

// patternOf matches every string that an expression may give.
func patternOf(expr ast.Expr) string {
	switch x := expr.(type) {
	case *ast.BasicLit:
		// The parts of an interpolation keep their delimiters, none of which a kind can hold.
		return regexp.QuoteMeta(strings.ToValidUTF8(strings.Trim(x.Value, `"#\()`), ""))
	case *ast.Interpolation:
		pattern := ""
		for _, part := range x.Elts {
			pattern += patternOf(part)
		}
		return pattern
	case *ast.BinaryExpr:
		if x.Op == token.ADD {
			return patternOf(x.X) + patternOf(x.Y)
		}
	}
	return ".*"
}
