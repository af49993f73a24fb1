package oci

import (
	"net/http"
	"testing"
)

// alwaysOK stands in for the network.
type alwaysOK struct{}

func (alwaysOK) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestPlainHTTP(t *testing.T) {
	client := New(Options{})
	client.AllowPlainHTTP("registry:5000")
	for host, want := range map[string]bool{
		"127.0.0.1:5000": true, "localhost": true, "[::1]:5000": true, "registry:5000": true,
		"10.0.0.1:5000": false, "example.com": false,
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+"/v2/", nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := guard{client: client, next: alwaysOK{}}.RoundTrip(req)
		if err == nil {
			_ = response.Body.Close()
		}
		if (err == nil) != want {
			t.Errorf("%s: got %v, want allowed = %v", host, err, want)
		}
	}
}
