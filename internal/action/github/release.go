package github

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	rest "github.com/google/go-github/v62/github"
)

// MaxNotesBytes is the most that we add to a release's notes, of the 125,000 characters they hold.
const MaxNotesBytes = 60000

// ErrImmutable says that a release got its notes but no files, because it takes none any more.
var ErrImmutable = errors.New("the release is already published and takes no more files")

// ourDraft marks a draft that we made, and so may publish.
const ourDraft = "<!-- cuegate draft -->"

// Release is what one instance of the Action puts on a tag's release.
type Release struct {
	Tag        string
	Prerelease bool
	// Instance tells these notes from those of the Action's other uses.
	Instance string
	Notes    string
	Assets   []Asset
}

// Asset is a JSON file on a release.
type Asset struct {
	Name string
	Data []byte
}

// Release adds the notes and files to the tag's release, beside whatever it has. Where there is
// none, it makes a draft, fills it and then publishes it, as immutable releases demand. Someone
// else's draft stays a draft.
func (c *Client) Release(ctx context.Context, wanted Release) error {
	return c.retrying(ctx, func() error {
		release, err := c.findRelease(ctx, wanted.Tag)
		if err == nil && release == nil {
			release, _, err = c.api.Repositories.CreateRelease(ctx, c.owner, c.repo, &rest.RepositoryRelease{
				TagName: &wanted.Tag, Name: &wanted.Tag, Body: new(ourDraft), Draft: new(true), Prerelease: &wanted.Prerelease,
			})
		}
		if err != nil {
			return err
		}
		uploadErr := c.upload(ctx, release, wanted.Assets)
		if status(uploadErr) == http.StatusUnprocessableEntity && !release.GetDraft() {
			uploadErr = ErrImmutable
		} else if uploadErr != nil {
			return uploadErr
		}
		body, ours := strings.CutPrefix(release.GetBody(), ourDraft)
		edit := &rest.RepositoryRelease{Body: new(withNotes(body, wanted))}
		if release.GetDraft() {
			edit.TagName, edit.Draft = &wanted.Tag, new(!ours)
		}
		if release.GetDraft() && ours && !wanted.Prerelease {
			// By default a backport would become "Latest". This value has GitHub go by date and version.
			edit.MakeLatest = new("legacy")
		}
		if edit.GetBody() != release.GetBody() {
			if _, _, err := c.api.Repositories.EditRelease(ctx, c.owner, c.repo, release.GetID(), edit); err != nil {
				return err
			}
		}
		return uploadErr
	})
}

func (c *Client) findRelease(ctx context.Context, tag string) (*rest.RepositoryRelease, error) {
	release, _, err := c.api.Repositories.GetReleaseByTag(ctx, c.owner, c.repo, url.PathEscape(tag))
	if status(err) != http.StatusNotFound {
		return release, err
	}
	// Only the list shows drafts.
	for release, err := range pages(func(page rest.ListOptions) ([]*rest.RepositoryRelease, *rest.Response, error) {
		return c.api.Repositories.ListReleases(ctx, c.owner, c.repo, &page)
	}) {
		if err != nil || release.GetTagName() == tag {
			return release, err
		}
	}
	return nil, nil
}

func (c *Client) upload(ctx context.Context, release *rest.RepositoryRelease, assets []Asset) error {
	existing := map[string]*rest.ReleaseAsset{}
	for _, asset := range release.Assets {
		existing[asset.GetName()] = asset
	}
	address, _, _ := strings.Cut(release.GetUploadURL(), "{")
	for _, asset := range assets {
		if old := existing[asset.Name]; old.GetState() == "uploaded" {
			continue
		} else if old != nil { // the empty remains of a failed upload
			if _, err := c.api.Repositories.DeleteReleaseAsset(ctx, c.owner, c.repo, old.GetID()); err != nil {
				return err
			}
		}
		request, err := c.api.NewUploadRequest(address+"?name="+url.QueryEscape(asset.Name), bytes.NewReader(asset.Data), int64(len(asset.Data)), "application/json")
		if err != nil {
			return err
		}
		if _, err := c.api.Do(ctx, request, nil); err != nil {
			return err
		}
	}
	return nil
}

// withNotes returns a release's notes with our part added. A part that is already there stays: a
// published version never changes, and a second run no longer sees what the first one changed.
func withNotes(body string, wanted Release) string {
	mark := marker("notes", wanted.Instance)
	if strings.Contains(body, mark) {
		return body
	}
	return strings.TrimLeft(body+"\n\n"+mark+"\n"+wanted.Notes, "\n")
}
