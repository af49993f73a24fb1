package github

import (
	"context"
	"slices"

	rest "github.com/google/go-github/v62/github"

	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/lint"
)

// What the checks API takes.
const (
	MaxCheckSummaryBytes  = 65535
	annotationsPerRequest = 50
	maxAnnotationBytes    = 64000
	maxTitleBytes         = 255
)

// CheckRun is a finished check of one commit.
type CheckRun struct {
	Name, Commit   string
	Failed         bool
	Title, Summary string
	Findings       []lint.Finding
}

var annotationLevels = map[lint.Severity]string{lint.Error: "failure", lint.Warning: "warning", lint.Notice: "notice"}

// CheckRun creates a check run with an annotation for every finding. It is complete from the
// first request, so that a later failure cannot leave it pending. A failed request is not sent
// again: each one appends, and it may have taken effect.
func (c *Client) CheckRun(ctx context.Context, run CheckRun) error {
	var annotations []*rest.CheckRunAnnotation
	for _, f := range report.GravestFirst(run.Findings) {
		if !f.IsZero() {
			annotations = append(annotations, annotation(f))
		}
	}
	output := func(batch []*rest.CheckRunAnnotation) *rest.CheckRunOutput {
		return &rest.CheckRunOutput{Title: new(report.Clip(run.Title, maxTitleBytes)), Summary: &run.Summary, Annotations: batch}
	}
	name := report.Clip(run.Name, maxTitleBytes)
	conclusion := "success"
	if run.Failed {
		conclusion = "failure"
	}
	first := min(len(annotations), annotationsPerRequest)
	created, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, rest.CreateCheckRunOptions{
		Name: name, HeadSHA: run.Commit, Status: new("completed"), Conclusion: &conclusion, Output: output(annotations[:first]),
	})
	for batch := range slices.Chunk(annotations[first:], annotationsPerRequest) {
		if err != nil {
			break
		}
		_, _, err = c.api.Checks.UpdateCheckRun(ctx, c.owner, c.repo, created.GetID(), rest.UpdateCheckRunOptions{Name: name, Output: output(batch)})
	}
	return explain(err)
}

func annotation(f lint.Finding) *rest.CheckRunAnnotation {
	p := report.Region(f)
	a := &rest.CheckRunAnnotation{
		Path: &p.File, StartLine: &p.Line, EndLine: &p.EndLine,
		AnnotationLevel: new(annotationLevels[f.Severity]),
		Title:           new(report.Clip(f.Rule, maxTitleBytes)),
		Message:         new(report.Annotation(f, version.String(), maxAnnotationBytes)),
	}
	if p.Line == p.EndLine {
		a.StartColumn, a.EndColumn = &p.Column, &p.EndColumn
	}
	return a
}
