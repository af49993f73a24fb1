package action

import (
	"testing"

	"github.com/cuegate/cuegate/lint"
)

func TestAnnotationsHaveTheLinesOfTheHead(t *testing.T) {
	w := newWorld(t)
	w.origin.Git("checkout", "-q", "main")
	fork := w.origin.Commit(env{"web/api.cue": "a\nb\nc\nd\n"})
	w.base = w.origin.Commit(env{"web/api.cue": "a\nnew\nlines\nb\nc\nd\n"})
	w.origin.Git("checkout", "-q", "-b", "later", fork)
	w.head = w.origin.Commit(env{"web/api.cue": "a\nb\nc\nwrong\n"})
	w.pull.Head = w.head
	for _, line := range []int{6, 3} {
		w.findings = append(w.findings, lint.Finding{Rule: "a/b", Severity: lint.Error, Message: "wrong", Place: lint.Place{File: "web/api.cue", Line: line}})
	}
	o := w.run("pull_request", w.payload(w.base), w.origin.Merge("main", "later"), nil)

	var lines []int
	for _, annotation := range w.server.State().CheckRuns[0].Output.Annotations {
		lines = append(lines, annotation.GetStartLine())
	}
	equal(t, lines, []int{4, 1})
	contains(t, o.log, "line=4")
	contains(t, o.summary, "web/api.cue#L6")
}
