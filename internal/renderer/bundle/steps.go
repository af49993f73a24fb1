package bundle

import (
	"fmt"

	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/bundle/stdlib"
)

// Provisioning is the kind of step that applies what the renderer gives.
const Provisioning = "provisioning"

// steps has the settings of each kind of step. A stdlib implements all but a custom one.
var steps = union[any]{what: "step", tag: "kind", variants: map[string]func() any{
	Provisioning:  func() any { return &struct{}{} },
	"networking":  func() any { return &networking{} },
	"backup":      func() any { return &struct{}{} },
	"monitoring":  func() any { return &monitoring{} },
	"maintenance": func() any { return &maintenance{} },
	"custom":      func() any { return &custom{} },
}}

// Step is one entry of the pipeline.
type Step struct {
	Kind string
	// Name is the step's in the Composition.
	Name string

	at fieldpath.Path
	// settings is nil where the step has an error.
	settings any
}

func (s Step) builtIn() bool {
	_, isCustom := s.settings.(*custom)
	return !isCustom
}

func (b *Bundle) readPipeline() {
	var entries []any
	if b.decode(pipelinePath, &entries) && len(entries) == 0 {
		b.problems.add(Invalid, b.Place(pipelinePath), "the pipeline has no step").Remedy = "add one, such as `- kind: provisioning`"
	}
	if len(entries) > xpkg.MaxSteps {
		b.problems.add(Invalid, b.Place(pipelinePath), "the pipeline has %d steps, and Crossplane allows %d", len(entries), xpkg.MaxSteps)
		return
	}
	for i := range entries {
		step := Step{at: pipelinePath.Index(i)}
		step.Kind, step.settings = steps.decode(b, step.at)
		// A custom step's input is in its function's language, which may have a $xr of its own.
		step.Name = step.Kind
		if !step.builtIn() {
			step.Name = fmt.Sprintf("custom-%d", i)
		} else if step.settings != nil {
			b.notePlaceholders(step.at)
		}
		b.Pipeline = append(b.Pipeline, step)
	}
}

type networking struct {
	TLS *tls `json:"tls"`
}

type tls struct {
	Enabled    bool     `json:"enabled"`
	SecretName string   `json:"secretName"`
	DNSNames   []string `json:"dnsNames"`
	IssuerName string   `json:"issuerName" default:"appcat-self-signed"`
}

func (t tls) check(b *Bundle, at fieldpath.Path) {
	if t.Enabled && t.SecretName == "" {
		b.problems.add(Invalid, b.Place(at), "%s is enabled, and has no secretName", at).Remedy = "name the Secret that is to hold the certificate"
	}
}

type monitoring struct {
	Alerts []struct {
		Name        string            `json:"name" is:"required"`
		Expr        string            `json:"expr" is:"required"`
		For         string            `json:"for"`
		Severity    string            `json:"severity"`
		Labels      map[string]string `json:"labels"`
		Summary     string            `json:"summary"`
		Description string            `json:"description"`
		RunbookURL  string            `json:"runbookURL"`
		Annotations map[string]string `json:"annotations"`
	} `json:"alerts"`
}

type maintenance struct {
	DefaultSchedule string             `json:"defaultSchedule"`
	EnvFromClaim    map[string]binding `json:"envFromClaim"`
	Tasks           []struct {
		Type     string `json:"type" is:"required" enum:"default,custom"`
		Name     string `json:"name" is:"required"`
		Schedule string `json:"schedule"`
		Source   string `json:"source"`
		Params   tree   `json:"params"`
	} `json:"tasks"`
}

type binding struct {
	ClaimPath ClaimPath `json:"claimPath" is:"required"`
	Default   string    `json:"default"`
}

type custom struct {
	Function stdlib.Function `json:"function" is:"required"`
	Input    renderer.Object `json:"input"`
}
