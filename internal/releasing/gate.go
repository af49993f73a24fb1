package releasing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/check"
	"github.com/cuegate/cuegate/internal/compose"
	"github.com/cuegate/cuegate/internal/release"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// identityRule reports what Crossplane refuses on the update of an XRD.
const identityRule = "change/identity"

// gate checks the module or bundle that a file stands for, and reviews it against the one in baseDir,
// which may be "". The hooks run after those of every rule.
func (r *run) gate(ctx context.Context, file, baseDir string, last check.Hooks) error {
	r.publisher.Progress("checking %s", r.Build.Layout.Version)
	if baseDir != "" {
		r.publisher.Progress("reviewing the change since %s", r.outcome.Previous)
	}
	r.Check.Paths = []string{file}
	r.Check.BaseDir, r.Check.AcceptBreaking, r.Check.Logins = baseDir, r.mayBreak(), r.Client.Logins
	checked, err := check.Run(ctx, check.Then(rules.Set(), last), r.Check)
	if checked == nil {
		return err
	}
	if len(checked.Modules) != 1 {
		return fmt.Errorf("%s cannot be checked, so it is not published: is it under `exclude` in the configuration?", file)
	}
	r.outcome.Report = checked
	shown := r.Checked(checked, err == nil)
	return cmp.Or(err, r.verdict(checked), shown)
}

func (r *run) mayBreak() bool {
	return r.outcome.Previous != "" && release.MayBreak(r.outcome.Previous, r.outcome.Version)
}

// verdict goes by what changed, not by severities: an ignore comment lets a break be merged, but
// only the version tells users of it.
func (r *run) verdict(checked *lint.Report) error {
	previous, changes := r.outcome.Previous, checked.Modules[0].Changes
	if changes != nil && changes.Bump == "major" && !r.mayBreak() {
		return release.Refuse("%s breaks users of %s, which its number does not tell them: undo the break, or publish it as %s",
			r.outcome.Version, previous, r.breakingVersion(previous))
	}
	if checked.Count(lint.Error) > 0 {
		return release.Refuse("the module has errors")
	}
	if r.cannotUpgrade && !r.Force {
		return release.Refuse("Crossplane cannot upgrade to %s from %s, so its users must install it as a new API; to publish it all the same, pass --force",
			r.outcome.Version, previous)
	}
	return nil
}

// breakingVersion returns the first version that may break users of a release.
func (r *run) breakingVersion(previous string) string {
	numbers := strings.Split(strings.TrimPrefix(semver.MajorMinor(previous), "v"), ".")
	next := func(number string) int {
		n, _ := strconv.Atoi(number) // digits, in a valid version
		return n + 1
	}
	if numbers[0] == "0" {
		return fmt.Sprintf("v0.%d.0", next(numbers[1]))
	}
	if r.isBundle {
		return fmt.Sprintf("v%d.0.0", next(numbers[0]))
	}
	return fmt.Sprintf("v%d.0.0, with @v%[1]d in cue.mod/module.cue", next(numbers[0]))
}

// takeNotes runs after every rule, so the role covers the kinds that only a generated input renders,
// and before any finding is silenced.
func (r *run) takeNotes(p *check.Pass) (err error) {
	r.cannotUpgrade = slices.ContainsFunc(p.Findings(), func(f lint.Finding) bool { return f.Rule == identityRule })
	var grants []compose.Grant
	for _, need := range p.Needs() {
		grants = append(grants, need.Grant)
	}
	if len(grants) > 0 && p.XRD != nil {
		r.role, err = compose.ClusterRole(p.XRD.XRD.Name, grants)
	}
	return err
}
