package registrytest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"
)

// A Fault sees each request first, and reports whether it has answered it.
type Fault func(http.ResponseWriter, *http.Request) bool

// SetFault applies a fault to all later requests. Nil repairs the registry.
func (r *Registry) SetFault(fault Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = fault
}

// Status answers with an HTTP error.
func Status(code int) Fault {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		refuse(w, code)
		return true
	}
}

// Hang never answers.
func Hang(w http.ResponseWriter, req *http.Request) bool {
	<-req.Context().Done()
	return Drop(w, req)
}

// Drop closes the connection.
func Drop(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) }

// Cut sends half of the registry's reply, and closes the connection.
func (r *Registry) Cut(w http.ResponseWriter, req *http.Request) bool {
	whole := httptest.NewRecorder()
	r.store.ServeHTTP(whole, req)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
	_, _ = w.Write(whole.Body.Next(whole.Body.Len() / 2))
	_ = http.NewResponseController(w).Flush()
	return Drop(w, req)
}

// Delay lets the registry answer, but late.
func Delay(d time.Duration) Fault {
	return func(_ http.ResponseWriter, req *http.Request) bool {
		select {
		case <-time.After(d):
		case <-req.Context().Done():
		}
		return false
	}
}

// After lets n requests through and applies the fault to all that follow.
func After(n int, fault Fault) Fault {
	var seen atomic.Int64
	return func(w http.ResponseWriter, req *http.Request) bool {
		return seen.Add(1) > int64(n) && fault(w, req)
	}
}

// Times applies the fault to the next n requests that it sees.
func Times(n int, fault Fault) Fault {
	var seen atomic.Int64
	return func(w http.ResponseWriter, req *http.Request) bool {
		return seen.Add(1) <= int64(n) && fault(w, req)
	}
}

// When applies the fault to the requests that match.
func When(match func(*http.Request) bool, fault Fault) Fault {
	return func(w http.ResponseWriter, req *http.Request) bool {
		return match(req) && fault(w, req)
	}
}

var errorCodes = map[int]string{
	http.StatusUnauthorized:    "UNAUTHORIZED",
	http.StatusForbidden:       "DENIED",
	http.StatusNotFound:        "NAME_UNKNOWN",
	http.StatusTooManyRequests: "TOOMANYREQUESTS",
}

func refuse(w http.ResponseWriter, status int) {
	code, ok := errorCodes[status]
	if !ok {
		code = "UNKNOWN"
	}
	refuseWith(w, status, code, http.StatusText(status))
}

func refuseWith(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"errors": [{"code": %q, "message": %q}]}`, code, message)
}

// untilClosed returns a request context that also ends when the registry closes, so that Hang cannot block Close.
func untilClosed(parent context.Context, closing <-chan struct{}) context.Context {
	ctx, cancel := context.WithCancel(parent)
	go func() {
		defer cancel()
		select {
		case <-closing:
		case <-parent.Done():
		}
	}()
	return ctx
}
