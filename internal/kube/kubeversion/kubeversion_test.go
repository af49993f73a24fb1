package kubeversion

import (
	"testing"

	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/util/feature"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int{
		"1.34": 34, "v1.35.2": 35, "1.37": 37, "1.32": 32, "1.31": 0, "1.38": 0, "2.34": 0, "1": 0, "latest": 0, "": 0,
	} {
		if got, err := Parse(text); got != want || (err == nil) != (want != 0) {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestOneTargetTurnsBothKnobs(t *testing.T) {
	if got := String(); got != Default {
		t.Fatalf("target is %s, want %s", got, Default)
	}
	if got := feature.DefaultMutableFeatureGate.EmulationVersion().String(); got != Default {
		t.Errorf("gates emulate %s", got)
	}
	if got := environment.DefaultCompatibilityVersion().String(); got != "1.33" {
		t.Errorf("CEL is compatible with %s", got)
	}
	if err := Set(Default); err != nil {
		t.Errorf("setting the same target again: %v", err)
	}
	if err := Set("1.36"); err == nil {
		t.Error("a second target was accepted")
	}
}
