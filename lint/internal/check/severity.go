package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/lint"
)

// policyFamily starts the IDs of the rules that enforce a configuration's policy. They run once for
// each configuration at or above the module, so that a nested one cannot drop a policy.
const policyFamily = "policy/"

// enable adds a rule to those that run, if it applies under any of its configurations.
func (s *stages) enable(rule *Rule) {
	layers := []*config.Config{s.module.Config}
	if strings.HasPrefix(rule.ID, policyFamily) {
		layers = s.module.Config.Layers()
	}
	for _, layer := range layers {
		p := s.pass(rule, nil)
		p.Config = layer
		if rule.Hooks.Enabled == nil || rule.Hooks.Enabled(p) {
			s.layers[rule.ID] = append(s.layers[rule.ID], layer)
		}
	}
	if len(s.layers[rule.ID]) > 0 {
		s.rules = append(s.rules, rule)
	}
}

// passes returns a pass for each configuration that a rule runs under.
func (s *stages) passes(rule *Rule, findings *[]lint.Finding) []*Pass {
	var passes []*Pass
	for _, layer := range s.layers[rule.ID] {
		p := s.pass(rule, findings)
		p.Config = layer
		passes = append(passes, p)
	}
	return passes
}

// admission returns the admission policies that a configuration names.
func (s *stages) admission(settings *config.Config) *policy.Admission {
	return s.admissions.Get(settings, func() *policy.Admission {
		loaded := policy.Load(settings)
		s.module.Secrets.Collect(loaded.Parameters())
		return loaded
	})
}

// configured returns the severity that is set for a rule's findings in a file, or "".
// A policy's severity can be lowered only by the configuration that sets the policy.
func (s *stages) configured(rule, file string) string {
	severity := s.module.Config.Severity(rule, file)
	for i, layer := range s.layers[rule] {
		if layer == s.module.Config {
			continue
		}
		set := layer.Severity(rule, file)
		nearestIsSilent := i == 0 && severity == ""
		if nearestIsSilent || weight(set, lint.Error) > weight(severity, lint.Error) {
			severity = set
		}
	}
	return severity
}

// weight orders configured severities, from off to error. One that is not set stands for fallback.
func weight(configured string, fallback lint.Severity) int {
	return slices.Index([]lint.Severity{config.Off, lint.Notice, lint.Warning, lint.Error}, cmp.Or(lint.Severity(configured), fallback))
}

// severityOf returns a finding's severity under the configuration. It may be config.Off.
func (s *stages) severityOf(f lint.Finding) lint.Severity {
	return cmp.Or(lint.Severity(s.configured(f.Rule, f.File)), f.Severity)
}

// commentsIn returns the ignore comments of a file that are in force.
func (s *stages) commentsIn(file string) ignore.Comments {
	return s.comments.Get(file, func() ignore.Comments {
		comments := ignore.Scan(file)
		if s.distrusted == nil {
			return comments
		}
		added := s.distrusted(file, comments)
		return slices.DeleteFunc(comments, func(c *ignore.Comment) bool { return slices.Contains(added, c) })
	})
}

// covering returns the ignore comment that covers a finding, or nil. Only the author's files can have one.
func (s *stages) covering(f lint.Finding) *ignore.Comment {
	comment := s.commentsIn(f.File).Covering(f.Rule, f.Place)
	if comment == nil {
		return nil
	}
	m := s.module
	if m.Renderer != nil && m.Renderer.Owns(f.File) || slices.Contains(m.WrittenFiles(), f.File) {
		return comment
	}
	return nil
}

// staysAnError reports whether a finding is an error after ignore comments and the configuration.
func (s *stages) staysAnError(f lint.Finding) bool {
	return s.severityOf(f) == lint.Error && s.covering(f) == nil && s.acknowledgement(f) == ""
}
