package compat

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxSteps bounds the work on one set of patterns, in instructions tried: about a second.
const maxSteps = 10_000_000

// distinguish returns a shortest string for each combination of patterns that can match
// together, in each range of lengths; a range starts at each of lengths. It runs the patterns'
// automata side by side over every state that they can reach, unless that takes too long.
func distinguish(patterns []string, lengths []int64) (found []string, complete bool) {
	var m machine
	for _, pattern := range patterns {
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			return nil, false
		}
		program, err := syntax.Compile(parsed.Simplify())
		if err != nil {
			return nil, false
		}
		m.programs = append(m.programs, program)
	}
	letters := m.alphabet()
	longest := slices.Max(append(lengths, 0))
	queue := []*state{{threads: make([][]uint32, len(patterns)), matched: make([]bool, len(patterns)), last: -1}}
	seen, shown := map[string]bool{}, map[string]bool{}
	for ; len(queue) > 0 && m.steps < maxSteps; queue = queue[1:] {
		s := queue[0]
		end := m.step(s, -1)
		outcome := end.matched
		for _, length := range lengths {
			outcome = append(outcome, s.length >= length)
		}
		if key := text(outcome); !shown[key] {
			shown[key], found = true, append(found, s.String())
		}
		for _, letter := range letters {
			next := m.step(s, letter)
			if key := next.key(longest); !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
	return found, len(queue) == 0
}

type machine struct {
	programs []*syntax.Prog
	steps    int
}

// state is where the automata are after a string.
type state struct {
	threads [][]uint32
	matched []bool
	// The string is that of before, and then last. The empty one has -1.
	before *state
	last   rune
	length int64
}

func (s *state) String() string {
	letters := make([]rune, s.length)
	for ; s.before != nil; s = s.before {
		letters[s.length-1] = s.last
	}
	return string(letters)
}

// key is equal for states that no further letters tell apart.
func (s *state) key(longest int64) string {
	key := binary.AppendVarint([]byte{byte(syntax.EmptyOpContext(s.last, -1))}, min(s.length, longest))
	for i, threads := range s.threads {
		key = append(key, 0)
		if s.matched[i] {
			key = append(key, 1)
		}
		for _, pc := range threads {
			key = binary.AppendUvarint(key, uint64(pc)+2)
		}
	}
	return string(key)
}

// step reads one more letter, or with -1 the end.
func (m *machine) step(s *state, letter rune) *state {
	next := &state{threads: make([][]uint32, len(m.programs)), matched: slices.Clone(s.matched), before: s, last: letter, length: s.length + 1}
	context := syntax.EmptyOpContext(s.last, letter)
	m.steps += 10
	for i, program := range m.programs {
		var threads []uint32
		tried := make([]bool, len(program.Inst))
		// A pattern may start anywhere.
		for todo := append(slices.Clone(s.threads[i]), uint32(program.Start)); len(todo) > 0 && !next.matched[i]; todo = todo[1:] {
			m.steps++
			if tried[todo[0]] {
				continue
			}
			tried[todo[0]] = true
			switch inst := &program.Inst[todo[0]]; inst.Op {
			case syntax.InstMatch:
				next.matched[i], threads = true, nil
			case syntax.InstAlt, syntax.InstAltMatch:
				todo = append(todo, inst.Out, inst.Arg)
			case syntax.InstNop, syntax.InstCapture:
				todo = append(todo, inst.Out)
			case syntax.InstEmptyWidth:
				if syntax.EmptyOp(inst.Arg)&^context == 0 {
					todo = append(todo, inst.Out)
				}
			default:
				if inst.MatchRune(letter) {
					threads = append(threads, inst.Out)
				}
			}
		}
		slices.Sort(threads)
		next.threads[i] = slices.Compact(threads)
	}
	return next
}

// alphabet returns one letter of each set that the programs treat alike, a readable one if there is one.
func (m *machine) alphabet() []rune {
	candidates := []rune("abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-._ \né\x00\ue000")
	var tests []*syntax.Inst
	for _, program := range m.programs {
		for i := range program.Inst {
			inst := &program.Inst[i]
			if len(inst.Rune) == 0 || slices.ContainsFunc(tests, func(t *syntax.Inst) bool { return t.Arg == inst.Arg && slices.Equal(t.Rune, inst.Rune) }) {
				continue
			}
			tests = append(tests, inst)
			for _, r := range inst.Rune {
				candidates = append(candidates, r, r+1, r-1)
				for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
					candidates = append(candidates, other, other+1)
				}
			}
		}
	}
	var letters []rune
	seen := map[string]bool{}
	for _, r := range candidates {
		class := []byte{byte(syntax.EmptyOpContext(r, -1))}
		for _, test := range tests {
			class = append(class, byte(min(test.MatchRunePos(r), 0)))
		}
		if utf8.ValidRune(r) && !seen[string(class)] {
			seen[string(class)] = true
			letters = append(letters, r)
		}
	}
	return letters
}
