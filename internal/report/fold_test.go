package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/lint"
)

func ofOneRule(n int, severity lint.Severity) *lint.Report {
	r := &lint.Report{}
	for i := range n {
		r.Findings = append(r.Findings, lint.Finding{
			Rule: "object/invalid", Severity: severity, Message: fmt.Sprintf("fault %d", i), Remedy: "write a name", Place: at("a.cue", i+1, 1, 2),
		})
	}
	return r
}

func TestManyFindingsOfARuleAreOneEntry(t *testing.T) {
	for _, c := range []struct {
		format         string
		findings       *lint.Report
		entries, named int
		want           string
	}{
		{"text", ofOneRule(4, lint.Warning), 4, 4, "PASS 4 warnings"},
		{"text", ofOneRule(30, lint.Warning), 1, 11, "and 29 more of this rule:\n    a.cue:2:1: fault 1\n"},
		{"text", ofOneRule(30, lint.Error), 1, 30, "a.cue:30:1: fault 29"},
		{"markdown", ofOneRule(30, lint.Error), 1, 11, "And 29 more of this rule"},
	} {
		got := printed(t, c.format, c.findings, Options{})
		if strings.Count(got, "write a name") != c.entries || strings.Count(got, "fault ") != c.named || !strings.Contains(got, c.want) {
			t.Errorf("want %d entries that name %d findings, and %q:\n%s", c.entries, c.named, c.want, got)
		}
	}
}

func TestOnlyNewFindingsMayFail(t *testing.T) {
	r := ofOneRule(2, lint.Error)
	r.Findings[0].Existing = true
	r.Findings[1].Severity = lint.Warning
	for failOn, want := range map[FailOn]bool{"": true, "new-error": false, "new-warning": true, Never: false} {
		if Failed(r, failOn) != want {
			t.Errorf("with %q, Failed is not %v", failOn, want)
		}
	}
	got := printed(t, "text", r, Options{FailOn: "new-error"})
	if !strings.Contains(got, "error: fault 0 (already in the base)") || !strings.Contains(got, "PASS 1 new warning; 1 error already in the base") {
		t.Error(got)
	}
}

func TestAFingerprintOutlastsAMoveAndARewording(t *testing.T) {
	fingerprints := func(r *lint.Report) (all []string) {
		for _, result := range sarif(r, Options{}).Runs[0].Results {
			all = append(all, result.Fingerprints.Line)
		}
		return all
	}
	r := ofOneRule(2, lint.Error)
	before := fingerprints(r)
	if before[0] == before[1] {
		t.Errorf("two findings share %s", before[0])
	}
	r.Findings[0].Line = 40
	r.Findings[0].Message = "other words"
	equal(t, fingerprints(r), before)
	r.Findings[0].Excerpt = "another line"
	if fingerprints(r)[0] == before[0] {
		t.Error("the line's text has no part in it")
	}
}

func TestARuleLinksToTheReferenceOfItsRelease(t *testing.T) {
	for version, ref := range map[string]string{"v1.2.3": "v1.2.3", "devel": "main", "v0.1.1-0.20260101000000-abcdefabcdef": "main"} {
		equal(t, RuleURL("xrd/names", version), "https://github.com/cuegate/cuegate/blob/"+ref+"/docs/rules.md#xrdnames")
	}
}
