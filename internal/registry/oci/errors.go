package oci

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"cuelabs.dev/go/oci/ociregistry"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// The kinds of failure that callers tell apart, with errors.Is.
var (
	// ErrAbsent is a 404: the registry would have shown it, and does not have it.
	ErrAbsent = errors.New("not found in the registry")
	// ErrDenied is a 401 or 403, which says nothing of whether the thing exists.
	ErrDenied = errors.New("the registry denied access; log in, or check the name and the token's permissions")
	// ErrBadName is a repository that the registry could never have.
	ErrBadName = errors.New("the registry does not allow this name")
	// ErrUnreachable is trouble with the network or the registry.
	ErrUnreachable = errors.New("the registry is not available")
	// ErrOffline means that the cache lacks it and requests are forbidden.
	ErrOffline = errors.New("not in the cache, and --offline forbids asking the registry")
	// ErrTooLarge is a reply past a size limit.
	ErrTooLarge = errors.New("the registry's reply is too large")

	// Trouble on this machine.
	errCredentials = errors.New("cannot read the credentials")
	errCache       = errors.New("cannot write to the cache (set CUE_CACHE_DIR or --cache-dir to a writable folder)")
)

// CannotTell reports whether an error says nothing of what the registry holds.
func CannotTell(err error) bool {
	kinds := []error{ErrDenied, ErrUnreachable, ErrOffline, errCredentials, errCache, context.Canceled, context.DeadlineExceeded}
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// Classify names the subject of a failed registry call, and marks the error with its kind. Nil stays nil.
func Classify(subject string, err error) error {
	status := statusOf(err)
	_, isNetwork := errors.AsType[net.Error](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, ErrOffline):
		return fmt.Errorf("%s: %w", subject, ErrOffline)
	case errors.Is(err, ErrTooLarge), errors.Is(err, context.Canceled):
		return fmt.Errorf("%s: %w", subject, err)
	case status == http.StatusNotFound && !isHandshake(err):
		return fmt.Errorf("%s: %w%s", subject, ErrAbsent, reasonOf(err))
	case diagnosis(err, transport.NameInvalidErrorCode) != "":
		return fmt.Errorf("%s: %w (%w)", subject, ErrBadName, err)
	case isDenial(status):
		return fmt.Errorf("%s: %w (%w)", subject, ErrDenied, err)
	case errors.Is(err, errPaused), status >= 500, status == http.StatusNotFound, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		status == 0 && (isNetwork || errors.Is(err, io.ErrUnexpectedEOF)):
		return fmt.Errorf("%s: %w: %w", subject, ErrUnreachable, err)
	}
	return fmt.Errorf("%s: %w", subject, err)
}

// reasonOf returns what a registry says of a repository that it lacks, such as that it must be created first.
// Of a missing manifest or blob it has nothing to add.
func reasonOf(err error) string {
	if said := diagnosis(err, transport.NameUnknownErrorCode); said != "" {
		return " (" + said + ")"
	}
	return ""
}

// diagnosis returns the registry's own words for an error code, or "" if the reply does not have that code.
func diagnosis(err error, code transport.ErrorCode) string {
	reply, ok := errors.AsType[*transport.Error](err)
	if !ok {
		return ""
	}
	for _, said := range reply.Errors {
		if said.Code == code {
			return cmp.Or(said.Message, string(code))
		}
	}
	return ""
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// Rejected reports whether the registry answered a request, and will not do what it asked.
func Rejected(err error) bool {
	if errors.Is(err, ErrUnreachable) {
		return false
	}
	return errors.Is(err, ErrDenied) || !CannotTell(err) && err != nil
}

func statusOf(err error) int {
	if reply, ok := errors.AsType[*transport.Error](err); ok {
		return reply.StatusCode
	}
	if reply, ok := errors.AsType[ociregistry.HTTPError](err); ok {
		return reply.StatusCode()
	}
	return 0
}

// isHandshake reports whether the request that failed was the greeting or the login, not one for content.
func isHandshake(err error) bool {
	reply, ok := errors.AsType[*transport.Error](err)
	if !ok || reply.Request == nil {
		return false
	}
	path := firstRequest(reply.Request).URL.Path
	return !slices.ContainsFunc([]string{"/manifests/", "/blobs/", "/tags/", "/referrers/"}, func(part string) bool {
		return strings.Contains(path, part)
	})
}
