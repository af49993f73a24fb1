package cli

import (
	"testing"

	"github.com/cuegate/cuegate/internal/testing/releasetest"
)

func TestPublishHoldsABreakToItsVersion(t *testing.T) {
	s := newReleaseSite(t)
	s.publish(releasetest.Greeter, 0, "v0.1.0")
	s.says(s.publish(greeterWith("<=10", "<=20"), 0, "v0.1.1").stderr, "since v0.1.0")
	s.says(s.publish(releasetest.Greeter, 1, "v0.1.2").stderr, "api.cue:12:", "breaks users of v0.1.1", "as v0.2.0")
	s.publish(releasetest.Greeter, 1, "v0.1.2", "--force")
	silenced := releasetest.Greeter.With(releasetest.Files{".cuegate.yaml": "rules: {change/*: off}\n"})
	s.says(s.publish(silenced, 1, "v0.1.2").stderr, "breaks users of v0.1.1")
	s.publish(releasetest.Greeter, 0, "v0.2.0")

	s.publish(greeterWith("@v0", "@v1"), 0, "v1.0.0")
	s.says(s.publish(greeterWith("@v0", "@v1", "<=10", "<=5"), 1, "v1.1.0").stderr, "as v2.0.0")
	s.publish(greeterWith("@v0", "@v2", "<=10", "<=5"), 0, "v2.0.0")
	// A fix to an old line is reviewed against that line.
	s.says(s.publish(greeterWith("<=10", "<=30"), 0, "v0.1.2").stderr, "since v0.1.1")
}

func TestPublishRefusesWhatCrossplaneCannotUpgradeTo(t *testing.T) {
	s := newReleaseSite(t)
	s.publish(releasetest.Greeter, 0, "v0.1.0")
	renamed := greeterWith("Greeter", "Welcomer")
	s.says(s.publish(renamed, 1, "v0.2.0").stderr, "api.cue:6:", "cannot upgrade", "--force")
	s.publish(renamed.With(releasetest.Files{".cuegate.yaml": "rules: {change/*: off}\n"}), 1, "v0.2.0")
	s.publish(renamed, 0, "v0.2.0", "--force")
}

func TestPublishNeedsALossToBeAccepted(t *testing.T) {
	const resources = "\tresources: config: {"
	const comment = "\t// cuegate:ignore change/data-loss the values have moved\n"
	withSecret := func(key, above string) releasetest.Files {
		return greeterWith(resources, above+"\tresources: "+key+`: {ready: "Ready", object: {apiVersion: "v1", kind: "Secret"}}`+"\n"+resources)
	}
	s := newReleaseSite(t)
	s.publish(withSecret("first", ""), 0, "v0.1.0")
	renamed := withSecret("second", "")
	s.says(s.publish(renamed, 1, "v0.2.0").stderr, "can lose data", "--accept-breaking")
	s.publish(renamed, 1, "v0.2.0", "--force")
	s.publish(renamed.With(releasetest.Files{".cuegate.yaml": "rules: {change/data-loss: notice}\n"}), 1, "v0.2.0")
	s.says(s.publish(renamed, 1, "v0.1.1", "--accept-breaking").stderr, "as v0.2.0")
	s.publish(renamed, 0, "v0.2.0", "--accept-breaking")

	s.publish(withSecret("third", comment), 0, "v0.3.0")
	// The comment was about the release before.
	s.says(s.publish(withSecret("fourth", comment), 1, "v0.4.0").stderr, "can lose data")
}
