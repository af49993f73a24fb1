package pipeline

import (
	"fmt"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/cuegate/cuegate/internal/renderer/composition/step"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/check"
	"github.com/cuegate/cuegate/lint/internal/schemapath"
)

var pipelineLostZero = &check.Rule{
	ID: "pipeline/lost-zero", Severity: lint.Warning,
	Summary: "A template's default replaces a false or a 0 that the XR sets",
	Doc: "Sprig's default treats false and 0 as absent. With `default true`, a boolean can never be turned off. " +
		"A number is reported only where the XRD allows 0 explicitly, with minimum: 0.",
	Remedy: "give the field its default in the XRD, or read it with `dig`, which keeps false and 0",
	Hooks:  check.Hooks{Enabled: isComposition, Module: checkLostZeros},
}

func checkLostZeros(p *check.Pass) error {
	for _, read := range compositionOf(p).Defaults() {
		for _, path := range read.Paths {
			below, _ := step.Below(path, step.CompositePath...)
			if len(below) == 0 || below[0] != "spec" {
				continue
			}
			if zero := offeredZero(schemapath.Field(compositionOf(p).Schema(), below)); zero != "" {
				name := step.Spell(below)
				p.Report(lint.Finding{Place: read.Place, Path: name, Message: fmt.Sprintf("an XR that sets %s to %s gets the template's default instead", name, zero)})
			}
		}
	}
	return nil
}

// offeredZero returns the empty value that a field is plainly meant to take, or "".
func offeredZero(field *extv1.JSONSchemaProps) string {
	switch {
	case field == nil || len(field.Enum) > 0:
		return ""
	case field.Type == "boolean":
		return "false"
	case field.Minimum != nil && *field.Minimum == 0 && !field.ExclusiveMinimum:
		return "0"
	}
	return ""
}
