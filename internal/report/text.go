package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

// style is the parameter of a terminal's "select graphic rendition" sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "1;36"
)

var severityStyles = map[lint.Severity]style{lint.Error: red, lint.Warning: yellow, lint.Notice: cyan}

// terminal collects text for people to read.
type terminal struct {
	strings.Builder
	color bool
	// version picks the reference that rules link to.
	version string
}

func (t *terminal) paint(s style, text string) string {
	if !t.color || s == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) linef(format string, args ...any) {
	fmt.Fprintf(t, format+"\n", args...)
}

func (t *terminal) flush(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

// WriteFindings prints the findings as text, with no verdict.
func WriteFindings(w io.Writer, r *lint.Report, opts Options) error {
	t := &terminal{color: opts.Color, version: opts.Version}
	for _, e := range opts.fold(r.Findings) {
		t.finding(e.Finding)
		// What must be fixed is never left out.
		t.others(e, opts.FailOn.fails(e.Finding))
		t.linef("")
	}
	return t.flush(w)
}

func (t *terminal) others(e entry, all bool) {
	if len(e.others) == 0 {
		return
	}
	t.linef("  %s", t.paint(bold, fmt.Sprintf("and %d more of this rule:", len(e.others))))
	for i, f := range e.others {
		if i == maxListed && !all {
			t.linef("    … and %d more, which --format json lists", len(e.others)-i)
			break
		}
		t.linef("    %s: %s", Plain(f.Place.String()), Plain(headline(f)))
	}
}

// rule returns a rule's ID in brackets. On a terminal it is a link.
func (t *terminal) rule(id string) string {
	text := t.paint(faint, "["+Plain(id)+"]")
	if !t.color {
		return text
	}
	return "\x1b]8;;" + Plain(RuleURL(id, t.version)) + "\x1b\\" + text + "\x1b]8;;\x1b\\"
}

func writeText(w io.Writer, r *lint.Report, opts Options) error {
	if err := WriteFindings(w, r, opts); err != nil {
		return err
	}
	t := &terminal{color: opts.Color}
	verdict := t.paint(green, "PASS")
	if Failed(r, opts.FailOn) {
		verdict = t.paint(red, "FAIL")
	} else if opts.Incomplete {
		verdict = t.paint(yellow, "INCOMPLETE")
	}
	t.linef("%s %s (checked %s)", verdict, Counts(r), checked(r))
	return t.flush(w)
}

func (t *terminal) finding(f lint.Finding) {
	place := ""
	if !f.IsZero() {
		place = t.paint(bold, Plain(f.Place.String()+":")) + " "
	}
	_, details, _ := strings.Cut(f.Message, "\n")
	t.linef("%s%s %s %s", place, t.paint(severityStyles[f.Severity], string(f.Severity)+":"), Plain(headline(f)), t.rule(f.Rule))
	if details != "" {
		t.linef("    %s", PlainLines(details, "    "))
	}
	if strings.TrimSpace(f.Excerpt) != "" {
		line, marker := underline(f)
		number := strconv.Itoa(f.Line)
		t.linef("  %s %s", t.paint(faint, number+" |"), line)
		t.linef("  %s %s", t.paint(faint, strings.Repeat(" ", len(number))+" |"), t.paint(severityStyles[f.Severity], marker))
	}
	for _, related := range f.Related {
		t.linef("  %s", PlainLines(relatedText(related), "    "))
	}
	if f.Spec != "" {
		t.linef("  %s %s", t.paint(bold, "spec:"), PlainLines(f.Spec, "    "))
	}
	if f.Remedy != "" {
		t.linef("  %s %s", t.paint(green, "fix:"), PlainLines(f.Remedy, "    "))
	}
}

// excerptContext is how many bytes of a long line show before and after the caret.
const excerptContext = 120

// underline returns the excerpt and the line of marks that goes under it. Tabs become spaces in
// both, since logs and terminals disagree on tab stops.
func underline(f lint.Finding) (line, marker string) {
	excerpt := strings.TrimRight(f.Excerpt, "\r\n")
	start := runeStart(excerpt, f.Column-1)
	end := len(excerpt)
	if f.Column == 0 {
		start = len(excerpt) - len(strings.TrimLeft(excerpt, " \t"))
	} else if f.EndLine <= f.Line {
		end = max(start, runeStart(excerpt, f.EndColumn-1))
	}
	from, to := runeStart(excerpt, start-excerptContext), runeStart(excerpt, start+excerptContext)
	show := func(upTo int) string {
		text := excerpt[from:upTo]
		if from > 0 {
			text = "…" + text
		}
		return strings.ReplaceAll(Plain(text), "\t", "    ")
	}
	line = show(to)
	if to < len(excerpt) {
		line += "…"
	}
	before, through := cells(show(start)), cells(show(min(end, to)))
	return line, strings.Repeat(" ", before) + "^" + strings.Repeat("~", max(0, through-before-1))
}
