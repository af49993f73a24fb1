package check

import (
	"strings"

	"github.com/cuegate/cuegate/internal/kube/policy"
	"github.com/cuegate/cuegate/internal/project/config"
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
