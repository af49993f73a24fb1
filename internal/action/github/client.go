// Package github puts a report on a pull request or a release through GitHub's REST API,
// within the API's limits. Every write but a check run's can be repeated without doubling.
package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	rest "github.com/google/go-github/v62/github"
)

// ErrForbidden says that the token may not make a call, as on a pull request from a fork.
var ErrForbidden = errors.New("the token lacks the permission")

// Client calls the API for one repository, one request at a time.
type Client struct {
	api         *rest.Client
	owner, repo string
	sleep       func(context.Context, time.Duration) error
}

// NewClient returns a client for the repository "owner/name". The API's address is used as it is
// given, so github.com, Enterprise Server and data residency are all alike.
func NewClient(apiURL, repository, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(apiURL, "/") + "/")
	if err != nil || base.Host == "" {
		return nil, fmt.Errorf("%q is not the address of an API", apiURL)
	}
	owner, repo, ok := strings.Cut(repository, "/")
	if !ok {
		return nil, fmt.Errorf("the repository %q is not of the form owner/name", repository)
	}
	c := &Client{owner: owner, repo: repo, sleep: sleep}
	c.api = rest.NewClient(&http.Client{Transport: newTransport(c, token)})
	c.api.BaseURL, c.api.UserAgent = base, "cuegate"
	return c, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retrying runs an operation again after a passing failure. The failed request may have taken
// effect, so the operation must read before it writes.
func (c *Client) retrying(ctx context.Context, operation func() error) error {
	err := operation()
	for attempt := 1; attempt < maxAttempts && passing(err); attempt++ {
		if err := c.sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return err
		}
		err = operation()
	}
	return explain(err)
}

// passing reports whether a failure is quick and may not recur. A time-out has cost enough already.
func passing(err error) bool {
	if failure, ok := errors.AsType[net.Error](err); ok {
		return !failure.Timeout() && !errors.Is(err, errRateLimited)
	}
	return status(err) >= http.StatusInternalServerError
}

// status returns the HTTP status that an error stands for, or 0.
func status(err error) int {
	if reply, ok := errors.AsType[*rest.ErrorResponse](err); ok {
		return reply.Response.StatusCode
	}
	return 0
}

// explain shortens the library's errors to what a user can act on.
func explain(err error) error {
	reply, ok := errors.AsType[*rest.ErrorResponse](err)
	switch {
	case errors.Is(err, errRateLimited):
		return errRateLimited
	case !ok:
		return err
	case reply.Response.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w (%s)", ErrForbidden, reply.Message)
	}
	said := reply.Message
	for _, detail := range reply.Errors {
		said += "; " + detail.Message
	}
	return fmt.Errorf("GitHub answered %s: %s", reply.Response.Status, said)
}

// pages yields the items of every page of a list, and ends after an error.
func pages[T any](list func(rest.ListOptions) ([]T, *rest.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; page != 0; {
			items, response, err := list(rest.ListOptions{Page: page, PerPage: 100})
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			page = response.NextPage
		}
	}
}
