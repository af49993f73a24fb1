package specgen

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/cuegate/cuegate/internal/data/memo"
)

// pattern draws matches of a regular expression. It ignores assertions other than ^ and $,
// so what it draws has to be tested.
type pattern struct {
	tree *syntax.Regexp
	// starts and ends say whether the expression is anchored.
	starts, ends bool
}

var parsed memo.Map[string, *pattern]

func parse(text string) *pattern {
	return parsed.Get(text, func() *pattern {
		tree, err := syntax.Parse(keepAlternatives(text), syntax.Perl)
		if err != nil {
			tree = &syntax.Regexp{Op: syntax.OpEmptyMatch}
		}
		return &pattern{tree: tree, starts: anchored(tree, syntax.OpBeginText), ends: anchored(tree, syntax.OpEndText)}
	})
}

func anchored(re *syntax.Regexp, anchor syntax.Op) bool {
	has := func(sub *syntax.Regexp) bool { return anchored(sub, anchor) }
	if re.Op == syntax.OpAlternate {
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !has(sub) })
	}
	return re.Op == anchor || slices.ContainsFunc(re.Sub, has)
}

// order puts a prefix before a part, and that before a suffix.
func (p *pattern) order() int {
	switch {
	case p.starts:
		return 0
	case p.ends:
		return 2
	}
	return 1
}

// repeats returns how often an expression takes its operand. most is -1 for any number.
func repeats(re *syntax.Regexp) (least, most int, ok bool) {
	switch re.Op {
	case syntax.OpStar:
		return 0, -1, true
	case syntax.OpPlus:
		return 1, -1, true
	case syntax.OpQuest:
		return 0, 1, true
	case syntax.OpRepeat:
		return re.Min, re.Max, true
	}
	return 0, 0, false
}

// class returns the ranges of an expression that matches one character, or nil.
func class(re *syntax.Regexp) []rune {
	switch re.Op {
	case syntax.OpCharClass:
		return re.Rune
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return []rune{' ', unicode.MaxRune}
	}
	return nil
}

func inClass(ranges []rune, r rune) bool {
	for i := 0; i < len(ranges); i += 2 {
		if r >= ranges[i] && r <= ranges[i+1] {
			return true
		}
	}
	return false
}

func shortest(re *syntax.Regexp) (n int) {
	if least, _, ok := repeats(re); ok {
		return least * shortest(re.Sub[0])
	}
	switch {
	case re.Op == syntax.OpLiteral:
		return len(re.Rune)
	case class(re) != nil:
		return 1
	}
	for i, sub := range re.Sub {
		if length := shortest(sub); re.Op != syntax.OpAlternate {
			n += length
		} else if i == 0 || length < n {
			n = length
		}
	}
	return n
}

// all returns every match of an anchored pattern that has at most limit, or nil.
func (p *pattern) all(limit int) []string {
	if !p.starts || !p.ends {
		return nil
	}
	return language(p.tree, limit)
}

func language(re *syntax.Regexp, limit int) []string {
	var texts []string
	join := func(heads, tails []string) (joined []string) {
		for _, head := range heads {
			for _, tail := range tails {
				joined = append(joined, head+tail)
			}
		}
		return joined[:min(len(joined), limit+1)]
	}
	least, most, repeated := repeats(re)
	switch ranges := class(re); {
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase == 0:
		return []string{string(re.Rune)}
	case re.Op == syntax.OpLiteral || repeated && (most < 0 || most > limit):
		return nil
	case ranges != nil:
		for i := 0; i < len(ranges); i += 2 {
			for r := ranges[i]; r <= ranges[i+1] && len(texts) <= limit; r++ {
				texts = append(texts, string(r))
			}
		}
	case repeated:
		operand := language(re.Sub[0], limit)
		run := []string{""}
		for n := 0; n <= most && operand != nil; n, run = n+1, join(run, operand) {
			if n >= least {
				texts = append(texts, run...)
			}
		}
	case re.Op == syntax.OpAlternate:
		for _, sub := range re.Sub {
			branch := language(sub, limit)
			if branch == nil {
				return nil
			}
			texts = append(texts, branch...)
		}
	default:
		texts = []string{""}
		for _, sub := range re.Sub {
			texts = join(texts, language(sub, limit))
		}
	}
	if len(texts) > limit {
		return nil
	}
	return texts
}

// patternToken matches what may hold a | that is no operator (quoted text, an escape, a class), or the operator.
var patternToken = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\|`)

// keepAlternatives puts an empty group behind each |. Without it the parser would merge s|ms|min
// into s|m(s|in), and s|m|h into [hms].
func keepAlternatives(text string) string {
	return patternToken.ReplaceAllStringFunc(text, func(token string) string {
		if token == "|" {
			return "|()"
		}
		return token
	})
}

// holds reports whether part is the expression, or lies within it.
func holds(re, part *syntax.Regexp) bool {
	return re == part || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return holds(sub, part) })
}

// letters returns the members of a class that lists a few letters, such as [smhd], or nil.
func letters(ranges []rune) []rune {
	const maxLetters = 8
	var found []rune
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if len(found) == maxLetters || !unicode.IsLetter(r) {
				return nil
			}
			found = append(found, r)
		}
	}
	return found
}
