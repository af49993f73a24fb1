package gotemplate

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"sort"
	"text/template"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// The limits of one call. Crossplane takes no answer of more than 4 MiB from a function.
const (
	maxOutput       = 16 << 20
	maxNodes        = 500_000
	maxIncludeDepth = 1000
)

var errTooLarge = errors.New("the template does too much work, or prints too much")

// executor runs a program. Its functions hold the state of one call, so each call takes one from a pool.
type executor struct {
	program  *program
	template *template.Template
	call
}

// call is the state of one execution.
type call struct {
	request *step.Request
	// current is the site that is being run, and printing the output that it prints to.
	current  *site
	printing *output
	nodes    int
	depth    int
	// refusal is the text that was given to fail.
	refusal *string
	// volatile is set once the clock or randomness is used, and random when that is first needed.
	volatile bool
	random   *rand.Rand
	picks    int
	// resolved is set once a host name is looked up.
	resolved *site
}

func newExecutor(p *program, parsed *template.Template) *executor {
	e := &executor{program: p}
	e.template = template.Must(parsed.Clone()).Funcs(e.functions())
	return e
}

// execute runs the program on data, which it may change.
func (p *program) execute(request *step.Request, data step.Object) (*output, call, error) {
	e := p.executors.Get().(*executor)
	out := &output{}
	e.call = call{request: request, printing: out}
	err := e.template.Execute(e, data)
	done := e.call
	e.call = call{}
	p.executors.Put(e)
	return out, done, err
}

// Write takes what the template prints. What is neither text nor a marker is the last action's value.
func (e *executor) Write(data []byte) (int, error) {
	out := e.printing
	if cap(data) > 0 {
		if at := e.program.sites[address(data)]; at != nil {
			e.current = at
			e.nodes++
			out.spans = append(out.spans, span{site: at, start: len(out.text)})
		}
	}
	if e.nodes > maxNodes || len(out.text)+len(data) > maxOutput {
		return 0, errTooLarge
	}
	out.text = append(out.text, data...)
	return len(data), nil
}

// include returns what a named template prints.
func (e *executor) include(name string, data any) (string, error) {
	if e.depth > maxIncludeDepth {
		return "", fmt.Errorf("template %q includes itself without end", name)
	}
	caller := e.current
	outer := e.printing
	inner := &output{}
	e.printing = inner
	e.depth++
	err := e.template.ExecuteTemplate(e, name, data)
	e.depth--
	e.printing = outer
	if err != nil {
		return "", err
	}
	e.current = caller
	last := &outer.spans[len(outer.spans)-1]
	last.included = append(last.included, inner)
	return string(inner.text), nil
}

// output is what a template printed, and which site printed each part.
type output struct {
	text  []byte
	spans []span
}

// span lasts until the next one starts.
type span struct {
	*site
	start int
	// included holds what the action's calls of include printed.
	included []*output
}

func (o *output) end(index int) int {
	if index+1 < len(o.spans) {
		return o.spans[index+1].start
	}
	return len(o.text)
}

// spanAt returns the index of the span that printed a byte.
func (o *output) spanAt(offset int) int {
	next := sort.Search(len(o.spans), func(i int) bool { return o.spans[i].start > offset })
	return max(next-1, 0)
}

// isText reports whether a byte is the template's own text, and no action's.
func (o *output) isText(offset int) bool { return o.spans[o.spanAt(offset)].kind == textSite }

// lineAround returns the bounds of the line that holds a byte, without its indentation and its end.
func (o *output) lineAround(offset int) (start, end int) {
	offset = min(offset, len(o.text))
	start = bytes.LastIndexByte(o.text[:offset], '\n') + 1
	line, _, _ := bytes.Cut(o.text[start:], []byte("\n"))
	end = start + len(line)
	return end - len(bytes.TrimLeft(line, " \t")), end
}

// source returns the offset in the template of what printed a byte. A line that came through
// include unchanged, but for its indentation, is followed into the named template.
func (o *output) source(offset int) int {
	if len(o.spans) == 0 {
		return 0
	}
	at := o.spans[o.spanAt(offset)]
	if at.kind == textSite {
		return at.offset + offset - at.start
	}
	start, end := o.lineAround(offset)
	for _, inner := range at.included {
		found := bytes.Index(inner.text, o.text[start:end])
		if found >= 0 && start < end && start >= at.start && offset >= start {
			return inner.source(found + offset - start)
		}
	}
	return at.offset
}
