package github

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 3
	// patience is how long one client waits out rate limits, in all.
	patience = time.Minute
	// replyTimeout is above the ten seconds after which GitHub itself ends a request.
	replyTimeout = 15 * time.Second
)

var errRateLimited = errors.New("GitHub's rate limit was reached")

// transport logs in and waits out rate limits. A limited request had no effect, so any may be sent again.
type transport struct {
	client *Client
	next   http.RoundTripper
	token  string
	waited time.Duration
	// gaveUp stops all later requests: GitHub bans a client that goes on while it is limited.
	gaveUp bool
}

func newTransport(client *Client, token string) *transport {
	next := http.DefaultTransport.(*http.Transport).Clone()
	next.ResponseHeaderTimeout = replyTimeout
	return &transport{client: client, next: next, token: token}
}

func (t *transport) RoundTrip(original *http.Request) (*http.Response, error) {
	for attempt := 1; !t.gaveUp; attempt++ {
		response, err := t.send(original)
		if err != nil {
			return nil, err
		}
		wait, limited := rateLimit(response)
		if !limited {
			return response, nil
		}
		response.Body.Close()
		t.waited += wait
		t.gaveUp = attempt == maxAttempts || t.waited > patience
		if !t.gaveUp {
			if err := t.client.sleep(original.Context(), wait); err != nil {
				return nil, err
			}
		}
	}
	return nil, errRateLimited
}

func (t *transport) send(original *http.Request) (response *http.Response, err error) {
	request := original.Clone(original.Context())
	if original.GetBody != nil {
		if request.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	api := t.client.api.BaseURL
	if redirected := request.Response != nil; !redirected || (request.URL.Scheme == api.Scheme && request.URL.Host == api.Host) {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	return t.next.RoundTrip(request)
}

// rateLimit reads how long a reply tells us to wait, in the order that GitHub documents.
func rateLimit(response *http.Response) (time.Duration, bool) {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	reset, err := strconv.ParseUint(response.Header.Get("X-RateLimit-Reset"), 10, 32)
	if err == nil && response.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(time.Unix(int64(reset), 0)), 0) + time.Second, true
	}
	// Without a header, only its words tell a limit's 403 from a missing permission's.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<16)) // the status is reported even if this fails
	response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return time.Minute, response.StatusCode == http.StatusTooManyRequests || bytes.Contains(body, []byte("rate limit"))
}
