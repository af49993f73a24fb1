package check

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/project/config"
	"github.com/cuegate/cuegate/internal/project/ignore"
	"github.com/cuegate/cuegate/lint"
)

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

// staysAnError reports whether a finding is an error after ignore comments and the configuration.
func (s *stages) staysAnError(f lint.Finding) bool {
	return s.severityOf(f) == lint.Error && s.covering(f) == nil && s.acknowledgement(f) == ""
}

// acknowledgement says why a break is intended, or is "".
func (s *stages) acknowledgement(f lint.Finding) string {
	hooks := s.hooksOf(f)
	if !hooks.Acknowledgeable || s.review == nil {
		return ""
	}
	comment := s.covering(f)
	if !hooks.Destructive {
		if comment != nil {
			return comment.Reason
		}
		return s.review.Acknowledged
	}
	// A comment that was released already is about an earlier loss.
	released := func(old *ignore.Comment) bool { return old.Rule == comment.Rule && old.Reason == comment.Reason }
	if comment != nil && !slices.ContainsFunc(s.review.Released, released) {
		return comment.Reason
	}
	return s.review.Accepted
}

// acknowledged turns a finding into a notice, if there is a reason.
func acknowledged(f lint.Finding, reason string) lint.Finding {
	if reason != "" && f.Severity != lint.Notice {
		f.Severity = lint.Notice
		f.Message += " (acknowledged: " + reason + ")"
	}
	return f
}
