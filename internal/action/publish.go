package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/action/github"
	"github.com/cuegate/cuegate/internal/registry/oci"
	"github.com/cuegate/cuegate/internal/report"
	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/publish"
	"github.com/cuegate/cuegate/publish/release"
)

// publishingEvents can only be raised by someone who may write to the repository.
var publishingEvents = []string{"push", "release", "workflow_dispatch"}

// tagToPublish returns the version tag that this run is for, or "".
func (j *job) tagToPublish() string {
	tag, isTag := strings.CutPrefix(j.gh.Ref, "refs/tags/")
	if !isTag || !j.in.publish || !slices.Contains(publishingEvents, j.gh.EventName) {
		return ""
	}
	_, _, err := release.SplitTag(tag)
	if _, selectErr := release.Select(tag, j.in.paths...); errors.Is(selectErr, release.ErrOtherFolder) {
		err = selectErr
	}
	if err != nil {
		j.note("Nothing was published: %v.", err)
		return ""
	}
	return tag
}

// publish checks the tag's module, reviews it against the version before, and publishes it.
func (j *job) publish(ctx context.Context, tag string) (failed bool, err error) {
	if j.in.registryPassword != "" && j.in.registry == "" {
		return false, errors.New("the input registry-password needs the input registry, which says where it may be sent")
	}
	if j.in.failOn == report.Never {
		j.in.failOn = report.OnError
	}
	outcome, err := j.tools.Publish(ctx, release.Options{
		Tag: tag, Paths: j.in.paths, Force: j.in.force, Log: j.log,
		Registry: j.in.registry, DefaultRegistry: strings.ToLower(ownRegistry(j.gh.ServerURL) + "/" + j.gh.Repository),
		Client: oci.Options{Logins: j.logins()},
		Checked: func(r *lint.Report, complete bool) error {
			j.incomplete = !complete
			if err := report.Write(j.log, "github", r, j.printOptions(0)); err != nil || !report.Failed(r, j.in.failOn) {
				return err
			}
			return release.Refuse("the check failed")
		},
	})
	switch {
	case release.Refused(err):
		j.showError("rejected the release", err)
		if outcome.Report != nil && report.Failed(outcome.Report, j.in.failOn) {
			return true, j.announce(ctx, outcome.Report, "")
		}
		return true, j.setOutputs(map[string]string{"result": "fail"})
	case errors.Is(err, oci.ErrDenied):
		return false, fmt.Errorf("%w\nGitHub's registry needs the permission `packages: write`, and another one the input registry-password. To only check a tag, set `publish: false`", err)
	case err != nil:
		return false, err
	}
	if j.in.live {
		j.note("A tag is not checked against a live cluster.")
	}
	notes, err := j.recordRelease(ctx, tag, outcome)
	if err != nil {
		return false, err
	}
	defer j.summarize(notes)
	return false, j.announce(ctx, outcome.Report, "")
}

type namedArtifact struct {
	role string
	publish.Artifact
}

// artifactsOf returns what a release consists of. A bundle's has only a Configuration.
func artifactsOf(record publish.Record) []namedArtifact {
	all := []namedArtifact{{"configuration", record.Configuration}, {"function", record.Function}, {"module", record.Module.Artifact}}
	return slices.DeleteFunc(all, func(a namedArtifact) bool { return a.Ref == "" })
}

// recordRelease sets the outputs, fills the GitHub release, and returns the notes for the summary.
func (j *job) recordRelease(ctx context.Context, tag string, outcome *release.Outcome) (string, error) {
	record, err := outcome.RecordJSON()
	if err != nil {
		return "", err
	}
	name := recordName(outcome.Record)
	outputs := map[string]string{"version": outcome.Version}
	for _, artifact := range artifactsOf(outcome.Record) {
		outputs[artifact.role+"-repository"], outputs[artifact.role+"-digest"], _ = strings.Cut(artifact.Pinned(), "@")
	}
	if outputs["record-file"], err = j.writeFile(name, record); err != nil {
		return "", err
	}
	if outputs["manifests-file"], err = j.writeFile("install.yaml", outcome.Manifests); err != nil {
		return "", err
	}
	if err := j.setOutputs(outputs); err != nil {
		return "", err
	}
	notes := releaseNotes(outcome, record)
	if j.in.release {
		j.callAPI(ctx, "put the record on the GitHub release", "contents: write", func(ctx context.Context) error {
			err := j.api.Release(ctx, github.Release{
				Tag: tag, Prerelease: semver.Prerelease(outcome.Version) != "", Instance: name,
				Notes: notes, Assets: []github.Asset{{Name: name, Data: record}},
			})
			if errors.Is(err, github.ErrImmutable) {
				j.note("The record is in the release's notes only: %v.", err)
				return nil
			}
			return err
		})
	}
	return notes, nil
}

// unsafeInAssetName matches what GitHub would rename.
var unsafeInAssetName = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// recordName names the record's file by its module's folder, since one tag may release several.
func recordName(record publish.Record) string {
	return strings.TrimSuffix(unsafeInAssetName.ReplaceAllString("cuegate-release-"+record.Source.Path, "-"), "-") + ".json"
}

func releaseNotes(outcome *release.Outcome, record []byte) string {
	notes := "### Published\n\n"
	for _, artifact := range artifactsOf(outcome.Record) {
		notes += fmt.Sprintf("- %s: %s (%s)\n", artifact.role, report.Prose(artifact.Ref), report.Prose(artifact.Digest))
	}
	const share = github.MaxNotesBytes / 4
	if outcome.Previous != "" {
		notes += fmt.Sprintf("\nReviewed against %s.\n", report.Prose(outcome.Previous))
		notes += cmp.Or(report.ReleaseNotes(outcome.Report, share), "The API has not changed.\n")
	}
	folded := func(summary, language string, content []byte) string {
		text := strings.TrimSuffix(report.Clip(string(content), share), "\n") + "\n"
		return fmt.Sprintf("\n<details><summary>%s</summary>\n\n%s\n</details>\n", summary, report.Fenced(language, text))
	}
	return notes + folded("Manifests that install it", "yaml", outcome.Manifests) + folded("Release record", "json", record)
}
