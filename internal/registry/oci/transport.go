package oci

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/cuegate/cuegate/internal/data/source"
)

const (
	// maxBlobSize bounds a layer. It is just above CUE's limit for a module.
	maxBlobSize = 512 << 20
	// maxReplySize bounds every other reply: manifests, lists and tokens.
	maxReplySize = 16 << 20
)

var retryStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

func (c *Client) backoff() remote.Backoff {
	return remote.Backoff{Duration: 200 * time.Millisecond, Factor: 4, Jitter: 0.1, Steps: c.options.Attempts}
}

// retrying returns the transport with the retries that go-containerregistry adds to its own calls.
func (c *Client) retrying() http.RoundTripper {
	retrying := transport.NewRetry(c.transport,
		transport.WithRetryBackoff(c.backoff()),
		transport.WithRetryPredicate(worthRetrying),
		transport.WithRetryStatusCodes(retryStatuses...))
	return transport.NewUserAgent(retrying, "cuegate")
}

func worthRetrying(err error) bool {
	if reply, ok := errors.AsType[*transport.Error](err); ok {
		return reply.Temporary() || reply.StatusCode >= 500
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.IsTemporary
	}
	_, broken := errors.AsType[*net.OpError](err)
	return broken || errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (c *Client) allowsPlainHTTP(host string) bool {
	_, listed := c.plainHosts.Load(host)
	hostname := (&url.URL{Host: host}).Hostname()
	return listed || c.options.Insecure || hostname == "localhost" || net.ParseIP(hostname).IsLoopback()
}

// guard applies the client's rules to one attempt at a request.
type guard struct {
	client *Client
	next   http.RoundTripper
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	// What a registry says, or would have said, can change with no file changing.
	source.MarkVolatile()
	if g.client.options.Offline {
		return nil, ErrOffline
	}
	// go-containerregistry would fall back to plain HTTP for any private address. It chooses by this request.
	if req.URL.Scheme == "http" && req.URL.Path == "/v2/" && !g.client.allowsPlainHTTP(req.URL.Host) {
		return nil, errors.New("plain HTTP is only for loopback hosts and those marked insecure")
	}

	timeout := g.client.options.Timeout
	if err := g.client.pauses.wait(req.Context(), req.URL.Host, pausesPerTimeout*timeout); err != nil {
		return nil, err
	}

	// The time-out measures silence, so that a large layer may take as long as it needs.
	ctx, cancel := context.WithCancelCause(req.Context())
	timer := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("no answer for %v: %w", timeout, os.ErrDeadlineExceeded)) })
	progress := func() { timer.Reset(timeout) }
	finish := func() { timer.Stop(); cancel(nil) }

	attempt := req.WithContext(ctx)
	if req.Body != nil && req.Body != http.NoBody {
		attempt.Body = &watchedBody{ReadCloser: req.Body, progress: progress}
	}
	response, err := g.next.RoundTrip(attempt)
	if err != nil {
		if cause := context.Cause(ctx); cause != nil {
			err = cause
		}
		finish()
		return nil, err
	}
	progress()
	g.client.pauses.note(req.URL.Host, response)
	limit := replyLimit(req)
	if response.ContentLength > limit && req.Method != http.MethodHead {
		finish()
		return nil, errors.Join(tooLarge(limit), response.Body.Close())
	}
	response.Body = &replyBody{watchedBody: watchedBody{response.Body, progress}, limit: limit, finish: finish}
	return response, nil
}

// firstRequest follows redirects back, as from a blob store to the registry.
func firstRequest(req *http.Request) *http.Request {
	for req.Response != nil && req.Response.Request != nil {
		req = req.Response.Request
	}
	return req
}

func replyLimit(req *http.Request) int64 {
	if isForBlob(req) {
		return maxBlobSize
	}
	return maxReplySize
}

func isForBlob(req *http.Request) bool {
	// A repository's name may hold "blobs" too, but is never the last part but one.
	return path.Base(path.Dir(firstRequest(req).URL.Path)) == "blobs"
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
}

type watchedBody struct {
	io.ReadCloser
	progress func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	defer b.progress()
	return b.ReadCloser.Read(p)
}

type replyBody struct {
	watchedBody
	read, limit int64
	finish      func()
}

func (b *replyBody) Read(p []byte) (int, error) {
	n, err := b.watchedBody.Read(p)
	b.read += int64(n)
	if b.read > b.limit {
		return 0, tooLarge(b.limit)
	}
	return n, err
}

func (b *replyBody) Close() error {
	defer b.finish()
	return b.ReadCloser.Close()
}
