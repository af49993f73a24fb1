package oci

import (
	"bytes"
	"errors"
	"io"
	"net/http"
)

// resumer keeps a download that is cut from failing its reader. The clients' own retries end with the reply's headers.
type resumer struct {
	attempts int
	next     http.RoundTripper
}

func (r resumer) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(req)
	if err != nil || req.Method != http.MethodGet || response.StatusCode != http.StatusOK {
		return response, err
	}
	if isForBlob(req) {
		response.Body = &resumingBody{ReadCloser: response.Body, req: req, next: r.next, retries: r.attempts - 1}
		return response, nil
	}
	// Any other reply may differ the next time, and is small. Read here, its failure is the request's, which is retried.
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(data))
	return response, nil
}

// resumingBody reads a blob, which never changes, across several replies.
type resumingBody struct {
	io.ReadCloser
	req     *http.Request
	next    http.RoundTripper
	read    int64
	retries int
}

func (b *resumingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.read += int64(n)
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, ErrTooLarge) {
		return n, err
	}
	for b.retries > 0 && b.req.Context().Err() == nil {
		b.retries--
		if b.reopen() {
			return n, nil
		}
	}
	return n, err
}

// reopen asks again, and skips what has been read. Not every registry serves ranges.
func (b *resumingBody) reopen() bool {
	response, err := b.next.RoundTrip(b.req.Clone(b.req.Context()))
	if err != nil {
		return false
	}
	_ = b.Close() // it has failed already
	b.ReadCloser = response.Body
	if response.StatusCode != http.StatusOK {
		return false
	}
	_, err = io.CopyN(io.Discard, response.Body, b.read)
	return err == nil
}
