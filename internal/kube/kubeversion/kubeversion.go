// Package kubeversion holds the Kubernetes release that the linked validators emulate.
// Kubernetes keeps that setting in globals, so a process has one target.
package kubeversion

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
)

// Default is the target where none is set, and the one tested against a real server.
const Default = "1.34"

const (
	oldest = 32
	// The linked Kubernetes emulates its own release and the three before it. It has lost the
	// feature gates of earlier ones, so those get the rules of the oldest that it has.
	oldestEmulated = 34
	newest         = 37
)

var target struct {
	sync.Mutex
	minor int
}

// Parse returns the minor number of a supported version, such as 1.35 or v1.35.2.
func Parse(text string) (int, error) {
	v, err := version.ParseGeneric(text)
	if err != nil || v.Major() != 1 || v.Minor() < oldest || v.Minor() > newest {
		return 0, fmt.Errorf("the Kubernetes version %q is not supported: choose one from 1.%d to 1.%d", text, oldest, newest)
	}
	return int(v.Minor()), nil
}

// Set chooses the target. It fails once another target has been set or used.
func Set(text string) error {
	minor, err := Parse(text)
	if err != nil {
		return err
	}
	target.Lock()
	defer target.Unlock()
	if target.minor == 0 {
		return emulate(minor)
	}
	if target.minor != minor {
		return fmt.Errorf("one run checks against one Kubernetes version, and this one already uses 1.%d, not 1.%d", target.minor, minor)
	}
	return nil
}

// Use puts the target in force, Default if none was set, and returns its minor number.
// Call it before any of Kubernetes' validators.
func Use() int {
	target.Lock()
	defer target.Unlock()
	if target.minor == 0 {
		if err := emulate(int(version.MustParse(Default).Minor())); err != nil {
			panic(err) // The default is a constant that the tests set.
		}
	}
	return target.minor
}

// String returns the target in force, such as "1.34".
func String() string { return fmt.Sprintf("1.%d", Use()) }

// Assumed returns the release whose validation stands in for the target's, or "" if it has its own.
func Assumed() string {
	if Use() >= oldestEmulated {
		return ""
	}
	return fmt.Sprintf("1.%d", oldestEmulated)
}

func emulate(minor int) error {
	v := version.MajorMinor(1, uint(max(minor, oldestEmulated)))
	gates := feature.DefaultMutableFeatureGate
	if err := gates.SetEmulationVersion(v); err != nil {
		return fmt.Errorf("emulate Kubernetes %s: %w", v, err)
	}
	// The CEL libraries that a new rule may use follow this second setting, not the gates.
	effective, _ := compatibility.DefaultComponentGlobalsRegistry.ComponentGlobalsOrRegister(
		basecompatibility.DefaultKubeComponent, compatibility.DefaultBuildEffectiveVersion(), gates)
	effective.SetEmulationVersion(v)
	effective.SetMinCompatibilityVersion(v.SubtractMinor(1))
	target.minor = minor
	return nil
}
