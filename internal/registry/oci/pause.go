package oci

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	// pausesPerTimeout makes the longest wait a minute, under the default time-out.
	pausesPerTimeout = 4
	// maxPause bounds how long a host is left alone, since one reply must not cut a running function off for hours.
	maxPause = 5 * time.Minute
)

var errPaused = errors.New("it limits requests")

// pauses holds, for each host that has sent Retry-After, the time before which it gets no request.
type pauses struct{ until sync.Map }

func (p *pauses) note(host string, response *http.Response) {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return
	}
	if pause := retryAfter(response.Header.Get("Retry-After")); pause > 0 {
		p.until.Store(host, time.Now().Add(min(pause, maxPause)))
	}
}

// retryAfter reads the header, which holds seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

// wait returns once the host may be asked. It fails at once if that takes longer than patience.
func (p *pauses) wait(ctx context.Context, host string, patience time.Duration) error {
	until, ok := p.until.Load(host)
	if !ok {
		return nil
	}
	left := time.Until(until.(time.Time))
	if left > patience {
		return fmt.Errorf("%w, and asks to wait for at least %v", errPaused, left.Round(time.Second))
	}
	select {
	case <-time.After(left):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
