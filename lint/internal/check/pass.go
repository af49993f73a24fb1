package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/contract"
	"github.com/cuegate/cuegate/internal/crossplane/xpkg"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apiserver"
	"github.com/cuegate/cuegate/internal/kube/crds"
	"github.com/cuegate/cuegate/internal/kube/live"
	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/loader"
	"github.com/cuegate/cuegate/internal/simulate"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/internal/review"
)

// Pass is one rule at work on one API. It offers what a rule may read, and takes its findings.
type Pass struct {
	// API has the name, the XRD and the renderer.
	*loader.API
	Simulation
	Ctx     context.Context
	Options *lint.Options
	Config  *config.Config
	// Review is nil without a base.
	Review *review.Review

	stages   *stages
	rule     *Rule
	render   *simulate.Render
	findings *[]lint.Finding
	// rewrite, if set, is applied to each finding first.
	rewrite func(lint.Finding) lint.Finding
}

// Simulation is what rules may ask of the work that they share. simulate.Module documents it.
type Simulation interface {
	// MissingEnvironment returns why a CUE module can never render in its own Composition, or nil.
	MissingEnvironment() *renderer.Problem
	Gate() *simulate.Gate
	Fixtures() *simulate.Suite
	Examples() []*simulate.Example
	Renders() []*simulate.Render
	Render(simulate.Origin, renderer.Input) *simulate.Render
	Seen() []*simulate.Object
	Needs() []simulate.Need
	Contracts() *simulate.Contracts
	Search() string
	SpecFeedsSecret() bool
	Guarded(what, fixture string, at source.Place, evaluate func()) error

	Server() *apiserver.Server
	Definition(schema.GroupKind) (*crds.Definition, error)
	Declared(schema.GroupKind) (string, contract.Kind, bool)
	Plural(schema.GroupKind, apiserver.Kind) string
	CRDPaths() []string
	KindsIn(path, group string) []string
	CurrentDigest(tag string) (string, error)
	Siblings(group string, names ...string) []*loader.API
	DeclaredPackages() []xpkg.Declared
	CustomObjects() []*simulate.Object
	Supplies(schema.GroupKind) (bool, []*source.Error)

	Live() (*live.Cluster, error)
	DryRuns() ([]simulate.DryRun, error)
	DryRunCRD() (live.Answer, error)
}

// Report records a finding. What it leaves empty is taken from the rule and the render.
// Its files are absolute.
func (p *Pass) Report(f lint.Finding) {
	if p.rewrite != nil {
		f = p.rewrite(f)
	}
	if f.Rule == "" {
		f.Rule = p.rule.ID
	}
	if f.Rule == p.rule.ID {
		f.Severity = cmp.Or(f.Severity, p.rule.Severity)
		f.Remedy = cmp.Or(f.Remedy, p.defaultRemedy())
	}
	if p.render != nil {
		if restsOnUnknown(p.rule, p.render, f) {
			return
		}
		f.Fixture = cmp.Or(f.Fixture, p.render.Fixture)
	}
	f.Place = f.Place.Or(p.Top)
	f.Module = p.Name
	*p.findings = append(*p.findings, f)
}

// Rewriting returns a pass that changes each finding before it reports it as p does.
func (p *Pass) Rewriting(change func(lint.Finding) lint.Finding) *Pass {
	inner := *p
	inner.rewrite = change
	if p.rewrite != nil {
		inner.rewrite = func(f lint.Finding) lint.Finding { return p.rewrite(change(f)) }
	}
	return &inner
}

// Reportf records a finding that is only a message at a place.
func (p *Pass) Reportf(at lint.Place, format string, args ...any) {
	p.Report(lint.Finding{Place: at, Message: fmt.Sprintf(format, args...)})
}

// Causes returns the errors that were found by the rules that this one follows from. One that the
// configuration or a comment silences or softens is left out: it must not excuse another.
func (p *Pass) Causes() []lint.Finding {
	var causes []lint.Finding
	for _, f := range *p.findings {
		if p.isCause(f) {
			causes = append(causes, f)
		}
	}
	return causes
}

// CausedOn reports whether one of Causes is on a place's line, which then needs no second finding.
func (p *Pass) CausedOn(at lint.Place) bool {
	return slices.ContainsFunc(p.Causes(), func(f lint.Finding) bool { return source.SameLine(f.Place, at) })
}

// MarkIntroduced says that the change brings a fault on a place's line, whatever other one the base has there.
func (p *Pass) MarkIntroduced(at lint.Place) {
	for i, f := range *p.findings {
		if source.SameLine(f.Place, at) && p.isCause(f) {
			(*p.findings)[i].Introduced = true
		}
	}
}

// ToldOn reports whether a rule that this one follows from has a finding of any severity on a place's line.
func (p *Pass) ToldOn(at lint.Place) bool {
	return slices.ContainsFunc(*p.findings, func(f lint.Finding) bool {
		rule := byID(p.stages.rules, f.Rule)
		return rule != nil && p.rule.followsFrom(rule) && source.SameLine(f.Place, at)
	})
}

// Supersede drops the warnings with some cause that the rules which this one follows from have on a place's line.
// It is for a rule that reports the same fault there as an error.
func (p *Pass) Supersede(at lint.Place, cause string) {
	*p.findings = slices.DeleteFunc(*p.findings, func(f lint.Finding) bool {
		rule := byID(p.stages.rules, f.Rule)
		return rule != nil && p.rule.followsFrom(rule) && f.Severity == lint.Warning && f.Cause == cause && source.SameLine(f.Place, at)
	})
}

// Explain adds a reason to those of Causes that are on a place's line, and gives them this rule's remedy.
// It is for a rule that knows why they arise.
func (p *Pass) Explain(at lint.Place, reason string) {
	for i, f := range *p.findings {
		if source.SameLine(f.Place, at) && p.isCause(f) && !strings.Contains(f.Message, reason) {
			(*p.findings)[i].Message += "; " + reason
			(*p.findings)[i].Remedy = p.defaultRemedy()
		}
	}
}

func (p *Pass) isCause(f lint.Finding) bool {
	rule := byID(p.stages.rules, f.Rule)
	return rule != nil && p.rule.followsFrom(rule) && p.stages.staysAnError(f)
}

// Reported returns what this rule has found so far.
func (p *Pass) Reported() []lint.Finding {
	return slices.DeleteFunc(slices.Clone(*p.findings), func(f lint.Finding) bool { return f.Rule != p.rule.ID })
}

// Admission returns the admission policies of the configuration.
func (p *Pass) Admission() *policy.Admission { return p.stages.admission(p.Config) }

// IsLive enables a rule in a run that may ask a cluster.
func IsLive(p *Pass) bool { return p.Options.Live }
