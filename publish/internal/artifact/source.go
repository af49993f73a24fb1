package artifact

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/cuegate/cuegate/internal/cue/loaded"
	"github.com/cuegate/cuegate/internal/project/git"
	"github.com/cuegate/cuegate/internal/version"
	"github.com/cuegate/cuegate/publish"
)

// Builder is the source of a release that is made from no folder.
func Builder() publish.Source { return publish.Source{Builder: builder()} }

// builder is cuegate's version. Builds that have none are told apart by a checksum of their program.
var builder = sync.OnceValue(func() string {
	own := version.String()
	if semver.IsValid(own) {
		return own
	}
	path, err := os.Executable()
	if err != nil {
		return own
	}
	program, err := os.Open(path)
	if err != nil {
		return own
	}
	defer program.Close()
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, program); err != nil {
		return own
	}
	return fmt.Sprintf("%s+%08x", own, sum.Sum32())
})

// SourceOf describes a folder for the record. Only the record holds this, so no other digest depends on it.
func SourceOf(ctx context.Context, dir, tag string) (publish.Source, error) {
	source := Builder()
	source.Tag = tag
	repo, err := git.Open(dir)
	if err != nil {
		return source, unless(err, git.ErrNotRepository)
	}
	if source.Commit, err = repo.Resolve(ctx, "HEAD"); err != nil {
		return source, unless(err, git.ErrUnknownRevision)
	}
	if source.Path, err = repo.Rel(dir); err != nil {
		return source, err
	}
	dirty, err := repo.Dirty(ctx, source.Path)
	if err != nil {
		return source, err
	}
	if shared := loaded.Shared(dir); len(dirty) == 0 && len(shared) > 0 {
		if dirty, err = repo.DirtyAmong(ctx, shared); err != nil {
			return source, err
		}
	}
	source.Dirty = len(dirty) > 0
	remote, err := repo.RemoteURL(ctx)
	if isRemote(remote) {
		source.Repository = remote
	}
	return source, err
}

// isRemote is false for a folder on this machine, which would tell readers nothing.
func isRemote(address string) bool {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host != ""
	}
	return strings.Contains(address, "@") // user@host:path
}

func unless(err, expected error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
