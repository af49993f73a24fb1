package rules_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

var update = flag.Bool("update", false, "rewrite examples.txtar")

// testedElsewhere lists the rules that no tree of files shows, and what else they need.
var testedElsewhere = map[string]string{
	"bundle/stale":         "the output of convert",
	"bundle/unchecked":     "a registry",
	"lifecycle/incomplete": "a module too slow for the other tests",
	"change/port":          "a file that only the base has",
	"change/removed":       "a file that only the base has",
	"component/image":      "a registry",
	"crds/unpinned":        "a registry",
	"live":                 "a cluster",
	"object/assumed":       "a process of its own, for another Kubernetes version",
	"render/runaway":       "a process that can be killed",
}

// TestTheExamplesAreCurrent gives each rule the finding of its tests that takes the least to read.
func TestTheExamplesAreCurrent(t *testing.T) {
	type candidate struct {
		ruleCase
		mark mark
	}
	candidates := map[string][]candidate{}
	for _, path := range casePaths(t) {
		c := readCase(t, path)
		for _, m := range c.marks {
			candidates[m.rule] = append(candidates[m.rule], candidate{c, m})
		}
	}

	described := rules.All()
	slices.SortFunc(described, func(a, b lint.Rule) int { return cmp.Compare(a.ID, b.ID) })
	archive := &txtar.Archive{Comment: []byte("Written by `make docs`, from the cases in testdata.\n")}
	for _, rule := range described {
		family, _, _ := strings.Cut(rule.ID, "/")
		if len(candidates[rule.ID]) == 0 {
			if testedElsewhere[rule.ID] == "" && testedElsewhere[family] == "" {
				t.Errorf("no case in testdata shows %s", rule.ID)
			}
			continue
		}
		best := slices.MinFunc(candidates[rule.ID], func(a, b candidate) int {
			return cmp.Compare(a.effort(a.mark, rule), b.effort(b.mark, rule))
		})
		archive.Files = append(archive.Files, best.example(t, best.mark)...)
	}

	const file = "examples.txtar"
	text := txtar.Format(archive)
	if *update {
		if err := os.WriteFile(file, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(file); !bytes.Equal(stored, text) {
		t.Errorf("%s is stale; run `make docs`", file)
	}
}

// effort is low for a finding of the rule's usual severity, in a short file with few others.
func (c ruleCase) effort(m mark, rule lint.Rule) int {
	effort := len(c.head[m.file]) + 200*len(c.marks)
	if m.severity != string(rule.Severity) {
		effort += 1 << 20
	}
	// Few readers know ServiceBundles.
	if strings.Contains(m.file, "servicebundle") {
		effort += 1 << 10
	}
	return effort
}

func (c ruleCase) example(t *testing.T, m mark) []txtar.File {
	findings := c.check(t).Findings
	i := slices.IndexFunc(findings, m.matches)
	if i < 0 {
		return nil // TestCases reports it
	}
	finding := findings[i]
	lines := strings.Split(strings.TrimRight(c.head[m.file], "\n"), "\n")
	sections := []txtar.File{{Name: fmt.Sprintf("%s input %s", m.rule, m.file), Data: excerpt(lines, m.line-1)}}
	if before := c.removedLines(m.file); len(before) > 0 {
		sections = append(sections, txtar.File{Name: m.rule + " before", Data: before})
	}

	var output bytes.Buffer
	if err := report.WriteFindings(&output, &lint.Report{Findings: []lint.Finding{finding}}, report.Options{}); err != nil {
		t.Fatal(err)
	}
	return append(sections, txtar.File{Name: m.rule + " output", Data: bytes.TrimSpace(output.Bytes())})
}

// excerpt returns all of a short file. Of another it returns the lines around one, and those that these are nested in.
func excerpt(lines []string, at int) []byte {
	const short, around = 12, 2
	depth := func(i int) int { return len(lines[i]) - len(strings.TrimLeft(lines[i], " \t-")) }
	shown := map[int]bool{}
	outermost := depth(min(at, len(lines)-1))
	for i := len(lines) - 1; i >= 0; i-- {
		isNear := len(lines) <= short || at-around <= i && i <= at+around
		isParent := i < at && at-i < 2*short && strings.TrimSpace(lines[i]) != "" && depth(i) < outermost
		if isParent {
			outermost = depth(i)
		}
		shown[i] = isNear || isParent
	}

	var text []byte
	for i, line := range lines {
		switch {
		case shown[i] && strings.HasPrefix(line, "-- "):
			text = fmt.Appendln(text, " "+line) // a fixture's section would end ours
		case shown[i]:
			text = fmt.Appendln(text, line)
		case i == 0 || shown[i-1]:
			text = fmt.Appendln(text, "…")
		}
	}
	return text
}

// removedLines returns the first few lines that only the base's form of a file has.
func (c ruleCase) removedLines(file string) []byte {
	const most = 6
	kept := slices.Collect(strings.Lines(c.head[file]))
	var removed []string
	for line := range strings.Lines(c.base[file]) {
		if !slices.Contains(kept, line) && len(removed) < most && !strings.HasPrefix(line, "-- ") {
			removed = append(removed, line)
		}
	}
	return []byte(strings.Join(removed, ""))
}
