package githubtest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"unicode/utf8"

	rest "github.com/google/go-github/v62/github"
)

// Release is a release and the content of its files.
type Release struct {
	rest.RepositoryRelease
	Files map[string][]byte `json:"-"`
}

// AddRelease adds a release, as someone other than the Action might have made it.
func (s *Server) AddRelease(release rest.RepositoryRelease) *Release {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addRelease(release)
}

func (s *Server) addRelease(release rest.RepositoryRelease) *Release {
	release.ID = s.newID()
	release.UploadURL = new(fmt.Sprintf("%s/api/uploads/repos/%s/releases/%d/assets{?name,label}", s.URL, Repository, *release.ID))
	added := &Release{RepositoryRelease: release, Files: map[string][]byte{}}
	s.state.Releases = append(s.state.Releases, added)
	return added
}

func (s *Server) release(match func(*Release) bool) *Release {
	if i := slices.IndexFunc(s.state.Releases, match); i >= 0 {
		return s.state.Releases[i]
	}
	return nil
}

func (s *Server) frozen(release *Release) bool {
	return s.state.ImmutableReleases && !release.GetDraft()
}

func (s *Server) routeReleases() {
	s.route("GET releases", "contents", func(r *http.Request) reply { return page(r, s.state.Releases) })
	s.route("GET releases/tags/{tag...}", "contents", func(r *http.Request) reply {
		if found := s.release(func(x *Release) bool { return !x.GetDraft() && x.GetTagName() == r.PathValue("tag") }); found != nil {
			return ok(found)
		}
		return notFound
	})
	s.route("POST releases", "contents", withBody(func(_ *http.Request, release rest.RepositoryRelease) reply {
		return created(s.addRelease(release))
	}))
	s.route("PATCH releases/{id}", "contents", withBody(s.editRelease))
	s.route("POST /api/uploads/repos/"+Repository+"/releases/{id}/assets", "contents", s.uploadAsset)
	s.route("DELETE releases/assets/{id}", "contents", s.deleteAsset)
}

func (s *Server) editRelease(r *http.Request, edit rest.RepositoryRelease) reply {
	release := s.release(func(x *Release) bool { return x.GetID() == pathID(r) })
	switch {
	case release == nil:
		return notFound
	case utf8.RuneCountInString(edit.GetBody()) > 125000:
		return invalid("body is too long")
	case s.frozen(release) && (edit.GetDraft() || edit.TagName != nil):
		return invalid("the release is immutable")
	}
	if release.GetDraft() && edit.Draft != nil && !edit.GetDraft() {
		release.MakeLatest = cmp.Or(edit.MakeLatest, new("true"))
	}
	release.Body, release.Draft = cmp.Or(edit.Body, release.Body), cmp.Or(edit.Draft, release.Draft)
	return ok(release)
}

func (s *Server) uploadAsset(r *http.Request) reply {
	release := s.release(func(x *Release) bool { return x.GetID() == pathID(r) })
	name := r.URL.Query().Get("name")
	data, err := io.ReadAll(r.Body)
	switch {
	case release == nil:
		return notFound
	case err != nil || name == "" || r.Header.Get("Content-Type") == "":
		return refuse(http.StatusBadRequest, "an upload needs a name, a type and a body")
	case s.frozen(release):
		return invalid("cannot upload assets to an immutable release")
	case slices.ContainsFunc(release.Assets, func(a *rest.ReleaseAsset) bool { return a.GetName() == name }):
		return invalid("name already exists")
	}
	asset := &rest.ReleaseAsset{ID: s.newID(), Name: &name, State: new("uploaded")}
	release.Assets = append(release.Assets, asset)
	release.Files[name] = data
	return created(asset)
}

func (s *Server) deleteAsset(r *http.Request) reply {
	named := func(a *rest.ReleaseAsset) bool { return a.GetID() == pathID(r) }
	release := s.release(func(x *Release) bool { return slices.ContainsFunc(x.Assets, named) })
	switch {
	case release == nil:
		return notFound
	case s.frozen(release):
		return invalid("cannot delete assets from an immutable release")
	}
	release.Assets = slices.DeleteFunc(release.Assets, named)
	return ok(nil)
}
