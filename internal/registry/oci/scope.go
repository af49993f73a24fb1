package oci

import (
	"context"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// WillWrite says that the caller is about to push to a repository. A read of it that is denied is then
// asked again with the right to push, since Quay and Docker Hub deny a plain read of a repository that does not exist yet.
// On Quay, asking for that right creates the repository.
func (c *Client) WillWrite(repo name.Repository) { c.targets.Store(repo.Name(), true) }

// read makes a call that only reads. A denial never becomes absence: the registry must say that itself.
func read[T any](ctx context.Context, c *Client, repo name.Repository, call func([]remote.Option) (T, error)) (T, error) {
	result, err := call(c.remote(ctx))
	_, isTarget := c.targets.Load(repo.Name())
	if !isTarget || !isDenial(statusOf(err)) {
		return result, err
	}
	login, err := c.credentials.Resolve(repo)
	if err != nil {
		return result, err
	}
	asWriter, err := transport.NewWithContext(ctx, repo.Registry, login, c.retrying(), []string{repo.Scope(transport.PushScope)})
	if err != nil {
		return result, err
	}
	return call(append(c.remote(ctx), remote.WithTransport(asWriter)))
}
