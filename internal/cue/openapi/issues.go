package openapi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

const (
	admitsMore = "so the API server accepts values that the render rejects"
	addRule    = `state it for the API server too, with @cuegate(rule="…", message="…") on the enclosing struct`
)

// report records an issue, once for a definition that several fields use.
func (t *translator) report(kind Kind, s site, at source.Place, message, remedy string) {
	t.record(Issue{Kind: kind, Place: at.Or(s.at), Path: s.path, Message: message, Remedy: remedy})
}

func (t *translator) record(issue Issue) {
	if key := (reportKey{issue.Place, issue.Remedy}); !t.reported[key] {
		t.reported[key] = true
		t.issues = append(t.issues, issue)
		t.failed = t.failed || issue.Kind == Inexpressible
	}
}

// drift reports that the schema admits more than CUE, which matters only for input.
func (t *translator) drift(s site, at source.Place, message, remedy string) {
	if !t.output {
		t.report(Drift, s, at, message, remedy)
	}
}

// acrossFields reports a constraint that depends on the value of the field reads.
func (t *translator) acrossFields(s site, at source.Place, reads, message string) {
	t.dependencies++
	if !t.output {
		t.record(Issue{Kind: Drift, Place: at.Or(s.at), Path: s.path, Message: message, Remedy: addRule, reads: reads})
	}
}

func (t *translator) dependency(s site, d dependency) {
	if !d.computes {
		t.acrossFields(s, d.at, d.reads, fmt.Sprintf("a constraint on %s depends on %s; the XRD cannot express it, %s", s.path, d.reads, admitsMore))
		return
	}
	t.dependencies++
	t.drift(s, d.at, fmt.Sprintf("%s takes its value or default from %s; the XRD cannot express that, so the API server neither fills it in nor compares the two", s.path, d.reads),
		"make the field optional, and derive its value in the transform")
}

// forgive withdraws the issues since first about a field that one of the author's rules reads:
// the author has done what their remedy asks.
func (t *translator) forgive(first int, rules []rule) {
	kept := slices.DeleteFunc(t.issues[first:], func(issue Issue) bool {
		covered := issue.reads != "" && slices.ContainsFunc(rules, func(r rule) bool {
			return regexp.MustCompile(`\.\??` + regexp.QuoteMeta(celName(issue.reads)) + `\b`).MatchString(r.Rule)
		})
		if covered {
			delete(t.reported, reportKey{issue.Place, issue.Remedy})
		}
		return covered
	})
	t.issues = t.issues[:first+len(kept)]
}

// drop reports a term that the schema leaves out.
func (t *translator) drop(s site, c term) {
	remedy := `use a pattern or a bound instead, or add @cuegate(rule="…") and ignore this finding`
	switch c.name {
	case "time.Duration":
		remedy = `use a pattern instead, such as =~"^([0-9]+(ms|s|m|h))+$"`
	case "net.FQDN":
		remedy = `use a pattern instead, such as =~"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"`
	}
	text := c.name
	if text == "" {
		text = fmt.Sprintf("%.60s", strings.Join(strings.Fields(fmt.Sprint(c.value)), " "))
	}
	t.drift(s, c.at, fmt.Sprintf("the XRD cannot express %s on %s, %s", text, s.path, admitsMore), remedy)
}

func (t *translator) dropAll(s site, terms []term) {
	for _, c := range terms {
		t.drop(s, c)
	}
}
