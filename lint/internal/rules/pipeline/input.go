package pipeline

import (
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/finding"
)

var pipelineInput = &check.Rule{
	ID: "pipeline/input", Severity: lint.Error,
	Summary: "A function rejects its step's input, or a template does not parse",
	Doc: "The API server stores any input, and the function reads it only when an XR is reconciled. " +
		"An unknown field, a patch set that does not exist or a syntax error is then fatal for every XR.",
	Hooks: check.Hooks{Enabled: isComposition, Files: checkInput},
}

func checkInput(p *check.Pass) error {
	for _, problem := range finding.FirstFew(compositionOf(p).Problems()) {
		p.Report(lint.Finding{Place: problem.Place, Message: problem.Message, Remedy: problem.Remedy})
	}
	return nil
}
