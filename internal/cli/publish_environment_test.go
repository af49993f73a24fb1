package cli

import (
	"strings"
	"testing"
)

func TestPublishRefusesAModuleThatCanNeverRender(t *testing.T) {
	s := newReleaseSite(t)
	fixture := "-- environment.yaml --\ntier: prod\n-- want.cue --"
	for _, declared := range []string{"environment: {tier!: string, ...}", "environment: {tier: string, ...}"} {
		module := greeterWith("environment: {...}", declared, "-- want.cue --", fixture)
		module[".cuegate.yaml"] = "rules:\n  contract/environment: \"off\"\n"
		s.says(s.publish(module, 1, "v0.1.0").stderr, "no step that supplies one")
	}
	module := greeterWith("environment: {...}", "environment: {tier!: string, ...}", "-- want.cue --", fixture)
	if got := s.publish(module, 0, "v0.1.0", "--environment-config", "platform"); strings.Contains(got.stderr, "contract/environment") {
		t.Errorf("the flag supplies it, and yet:\n%s", got.stderr)
	}
}
