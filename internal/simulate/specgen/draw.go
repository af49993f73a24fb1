package specgen

import (
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// style says which of a pattern's matches to draw.
type style struct {
	// length is aimed for, as far as the repetitions allow.
	length int
	// wide repeats a group before it lengthens what the group holds.
	wide bool
	// each takes every repetition this often beyond its least, whatever the length.
	each int
	// prefer lists the characters to take where a class has them. They are taken in turn.
	prefer string
	// branch picks among alternatives, and variant among the plainest characters.
	branch, variant int
	// through, if set, is a part of the expression that the alternatives must lead to.
	through *syntax.Regexp
	// seed, unless 0, makes every pick at random.
	seed uint64
	// pad goes where the expression is not anchored.
	pad  string
	role role
}

// plainStyle gives short, ordinary text that differs for each variant.
func plainStyle(variant int) style {
	if variant < len(words) {
		return style{length: 4, prefer: words[variant], variant: variant, branch: variant}
	}
	return style{length: 4, variant: variant, branch: variant}
}

// oddCharacters are those that some name or value of Kubernetes refuses.
const oddCharacters = "A_.-/: @=,+*%é"

// styles returns one style for each kind of character that the pattern admits, and each alternative.
func (p *pattern) styles(deep bool) []style {
	maxOdd := 7
	maxAlternatives := 2 * fewValues
	random := 1
	if deep {
		maxOdd = len(oddCharacters)
		maxAlternatives = 128
		random = 16
	}
	var styles []style
	for _, r := range oddCharacters {
		if p.admits(r) && len(styles) < maxOdd {
			styles = append(styles, style{each: 2, prefer: string(r), role: extra})
		}
	}
	// The first of them stands for the others where values are combined.
	if len(styles) > 0 {
		styles[0].role = ordinary
	}
	// Exactly two dots mean something in a path.
	if p.admits('.') && (p.admits('/') || strings.Contains(p.tree.String(), "/")) {
		styles = append(styles, style{each: 1, prefer: ".", role: extra})
	}
	if p.admits('9') || p.admits('0') {
		styles = append(styles, style{prefer: "0", role: extra}, style{each: 3, prefer: "9", branch: lastBranch, role: extra})
	}
	alternatives := p.alternativeStyles()
	styles = append(styles, alternatives[:min(len(alternatives), maxAlternatives)]...)
	if !p.starts || !p.ends {
		styles = append(styles, style{pad: prose, role: ordinary})
	}
	for seed := range random {
		styles = append(styles, style{seed: uint64(seed) + 1, role: rare})
	}
	return styles
}

// lastBranch, as a style's branch, takes the last of any alternatives.
const lastBranch = -1

// alternativeStyles returns a style for each alternative, and for each letter of a class such as [smhd].
func (p *pattern) alternativeStyles() []style {
	var styles []style
	for _, re := range p.parts() {
		if re.Op == syntax.OpAlternate {
			for _, sub := range re.Sub {
				styles = append(styles, style{each: 1, through: sub, role: extra})
			}
		}
		for _, r := range letters(class(re)) {
			styles = append(styles, style{each: 1, through: re, prefer: string(r), role: extra})
		}
	}
	return styles
}

// parts returns every node of the expression, parents first.
func (p *pattern) parts() []*syntax.Regexp {
	parts := []*syntax.Regexp{p.tree}
	for i := 0; i < len(parts); i++ {
		parts = append(parts, parts[i].Sub...)
	}
	return parts
}

// admits reports whether some class of the pattern has a character.
func (p *pattern) admits(r rune) bool {
	return slices.ContainsFunc(p.parts(), func(re *syntax.Regexp) bool { return inClass(class(re), r) })
}

func (p *pattern) draw(style style) string {
	d := &drawing{style: style, spare: style.length - shortest(p.tree), preferred: []rune(style.prefer), rest: style.variant}
	if style.seed != 0 {
		d.random = rand.New(rand.NewPCG(style.seed, 0))
	}
	d.emit(p.tree)
	pad := style.pad
	for i := range max(0, d.spare) {
		pad += string(d.pick([]rune{'a', 'z'}, len(d.text)+i))
	}
	switch {
	case !p.ends && !d.ends:
		return string(d.text) + pad
	case !p.starts && !d.starts:
		return pad + string(d.text)
	}
	return string(d.text)
}

type drawing struct {
	style
	text      []rune
	preferred []rune
	// spare is how many more characters are wanted than the shortest match has.
	spare int
	// rest is the part of the variant that no character shows yet.
	rest   int
	random *rand.Rand
	// starts and ends say whether the branches that were taken are anchored.
	starts, ends bool
}

func (d *drawing) emit(re *syntax.Regexp) {
	least, most, repeated := repeats(re)
	switch ranges := class(re); {
	case len(d.text) > 4*longestText:
	case re.Op == syntax.OpBeginText || re.Op == syntax.OpBeginLine:
		d.starts = true
	case re.Op == syntax.OpEndText || re.Op == syntax.OpEndLine:
		d.ends = true
	case re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 && d.prefer != "A":
		d.text = append(d.text, []rune(strings.ToLower(string(re.Rune)))...)
	case re.Op == syntax.OpLiteral:
		d.text = append(d.text, re.Rune...)
	case len(ranges) > 0:
		d.text = append(d.text, d.pick(ranges, len(d.text)))
	case repeated:
		d.repeat(re.Sub[0], least, most)
	case re.Op == syntax.OpAlternate:
		branch := d.choose(re.Sub)
		d.spare -= shortest(branch) - shortest(re)
		d.emit(branch)
	default:
		for _, sub := range re.Sub {
			d.emit(sub)
		}
	}
}

func (d *drawing) choose(alternatives []*syntax.Regexp) *syntax.Regexp {
	if d.random != nil {
		return alternatives[d.random.IntN(len(alternatives))]
	}
	for _, alternative := range alternatives {
		if d.through != nil && holds(alternative, d.through) {
			return alternative
		}
	}
	return alternatives[(d.branch+len(alternatives))%len(alternatives)]
}

func (d *drawing) repeat(operand *syntax.Regexp, least, most int) {
	size := shortest(operand)
	count := least + d.each
	if d.random != nil {
		count += d.random.IntN(4)
	}
	if d.wide && size > 0 {
		count += max(0, d.spare) / size
	}
	if most >= 0 {
		count = min(count, most)
	}
	d.spare -= (count - least) * size
	for range count {
		d.emit(operand)
	}
	for ; count != most && d.spare >= max(size, 1); count++ {
		before := len(d.text)
		d.spare -= size
		d.emit(operand)
		if len(d.text) == before {
			return
		}
	}
}

const plainCharacters = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_./:"

// pick returns a character of a class, for a position in the text.
func (d *drawing) pick(ranges []rune, position int) rune {
	if len(d.preferred) > 0 {
		if r := d.preferred[position%len(d.preferred)]; inClass(ranges, r) {
			return r
		}
	}
	var plain []rune
	for _, r := range plainCharacters {
		if inClass(ranges, r) {
			plain = append(plain, r)
		}
	}
	for r := ' '; r <= '~' && len(plain) == 0; r++ {
		if inClass(ranges, r) {
			plain = append(plain, r)
		}
	}
	switch {
	case len(plain) == 0:
		return ranges[0]
	case d.random != nil:
		return plain[d.random.IntN(len(plain))]
	case d.prefer == "9" && unicode.IsDigit(ranges[len(ranges)-1]):
		return ranges[len(ranges)-1]
	}
	// Letters and digits are enough to tell variants apart.
	n := min(len(plain), 9)
	r := plain[d.rest%n]
	d.rest /= n
	return r
}
