package release

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish/internal/artifact"
)

// gate checks the module or bundle that a file stands for, and reviews it against the one in baseDir,
// which may be "".
func (r *run) gate(ctx context.Context, file, baseDir string) error {
	r.publisher.Progress("checking %s", r.Build.Layout.Version)
	r.Check.Paths = []string{file}
	checked, err := r.checkAgainst(ctx, baseDir)
	if checked == nil {
		return err
	}
	if len(checked.Modules) != 1 {
		return fmt.Errorf("%s cannot be checked, so it is not published: is it under `exclude` in the configuration?", file)
	}
	r.outcome.Report = checked
	r.role = checked.Modules[0].Role
	shown := r.Checked(checked, err == nil)
	return cmp.Or(err, r.verdict(checked), shown)
}

// checkAgainst runs the check, with the previous release in baseDir, which may be "".
func (r *run) checkAgainst(ctx context.Context, baseDir string) (*lint.Report, error) {
	if baseDir != "" {
		r.publisher.Progress("reviewing the change since %s", r.outcome.Previous)
	}
	r.Check.BaseDir = baseDir
	r.Check.BreakingVersion = r.mayBreak()
	r.Check.Logins = r.Client.Logins
	return r.check(ctx, r.Check)
}

func (r *run) mayBreak() bool {
	return r.outcome.Previous != "" && artifact.MayBreak(r.outcome.Previous, r.outcome.Version)
}

// verdict goes by what changed: accepting a break lets it be merged, but only the version tells
// users of it. No version, and no severity, accepts a loss of data.
func (r *run) verdict(checked *lint.Report) error {
	previous, changes := r.outcome.Previous, checked.Modules[0].Changes
	if changes != nil && changes.Bump == "major" && !r.mayBreak() {
		return artifact.Refuse("%s breaks users of %s, but its version number does not say so: undo the change, or publish it as %s",
			r.outcome.Version, previous, r.breakingVersion(previous))
	}
	if changes != nil && changes.Destructive {
		return artifact.Refuse("upgrading from %s to %s can lose data or a cloud resource; if that is intended, pass --accept-breaking, "+
			"or give the reason in a cuegate:ignore comment on the line", previous, r.outcome.Version)
	}
	if checked.Count(lint.Error) > 0 {
		return artifact.Refuse("the check found errors")
	}
	if checked.Modules[0].CannotUpgrade && !r.Force {
		return artifact.Refuse("Crossplane cannot upgrade to %s from %s, so its users must install it as a new API; to publish it anyway, pass --force",
			r.outcome.Version, previous)
	}
	return nil
}

// breakingVersion returns the first version that may break users of a release.
func (r *run) breakingVersion(previous string) string {
	next := artifact.NextBreaking(previous)
	// Only the root package of a CUE module takes its major version from the module file.
	if semver.Major(next) == "v0" || r.hasNoModule || r.Build.Folder != nil && r.Build.Folder.IsShared() {
		return next
	}
	return fmt.Sprintf("%s, with @%s in cue.mod/module.cue", next, semver.Major(next))
}
