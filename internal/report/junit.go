package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/lint"
)

type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
	}
	junitCase struct {
		Name      string        `xml:"name,attr"`
		ClassName string        `xml:"classname,attr"`
		File      string        `xml:"file,attr,omitempty"`
		Line      int           `xml:"line,attr,omitempty"`
		Failure   *junitFailure `xml:"failure"`
		Error     *junitFailure `xml:"error"`
		Output    string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit prints a suite for each module and a case for each finding.
func writeJUnit(w io.Writer, r *lint.Report, opts Options) error {
	suites := make([]junitSuite, len(r.Modules))
	for i, m := range r.Modules {
		suites[i].Name = Plain(moduleName(m))
	}
	general := junitSuite{Name: "cuegate"}
	for _, f := range r.Findings {
		suite := &general
		if i := moduleOf(r, f); i >= 0 {
			suite = &suites[i]
		}
		suite.add(f, opts.FailOn.fails(f))
	}
	if opts.Incomplete {
		unmade := &junitFailure{Message: "some check could not be made", Type: "incomplete"}
		general.Cases = append(general.Cases, junitCase{Name: "check", ClassName: general.Name, Error: unmade})
		general.Errors = 1
	}
	if len(general.Cases) > 0 {
		suites = append(suites, general)
	}
	all := junitSuites{Name: "cuegate"}
	for _, suite := range suites {
		if len(suite.Cases) == 0 {
			suite.Cases = []junitCase{{Name: "check", ClassName: suite.Name}}
		}
		suite.Tests = len(suite.Cases)
		all.Tests += suite.Tests
		all.Failures += suite.Failures
		all.Errors += suite.Errors
		all.Suites = append(all.Suites, suite)
	}
	data, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func (s *junitSuite) add(f lint.Finding, failed bool) {
	c := junitCase{Name: Plain(fmt.Sprintf("%s at %s", f.Rule, f.Place)), ClassName: s.Name, File: Plain(f.File), Line: f.Line}
	text := fmt.Sprintf("%s: %s: %s", Plain(f.Place.String()), f.Severity, Describe(f))
	if failed {
		c.Failure = &junitFailure{Message: Plain(f.Message), Type: f.Rule, Text: text}
		s.Failures++
	} else {
		c.Output = text
	}
	s.Cases = append(s.Cases, c)
}

// moduleOf returns the index of a finding's module, or -1. Two folders may hold one module path.
func moduleOf(r *lint.Report, f lint.Finding) int {
	named := func(m lint.ModuleReport) bool { return m.Module == f.Module }
	holds := func(m lint.ModuleReport) bool { return named(m) && strings.HasPrefix(f.File, m.Dir+"/") }
	if i := slices.IndexFunc(r.Modules, holds); i >= 0 {
		return i
	}
	return slices.IndexFunc(r.Modules, named)
}
