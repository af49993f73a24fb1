package oci

import (
	"net/http"

	"cuelabs.dev/go/oci/ociregistry"
	"cuelabs.dev/go/oci/ociregistry/ociauth"
	"cuelabs.dev/go/oci/ociregistry/ociclient"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// CUE returns a registry for CUE's module client, with this client's credentials, time-outs and retries.
func (c *Client) CUE(host string, plainHTTP bool) (ociregistry.Interface, error) {
	if plainHTTP {
		c.AllowPlainHTTP(host)
	}
	authenticated := ociauth.NewStdTransport(ociauth.StdTransportParams{Config: c.credentials, Transport: c.retrying()})
	return ociclient.New(host, &ociclient.Options{Insecure: plainHTTP, Transport: denials{authenticated}})
}

// denials turns a refusal into an error that CUE's client cannot mistake for "not found", as it does any 403.
type denials struct{ next http.RoundTripper }

func (d denials) RoundTrip(req *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(req)
	// GHCR refuses already when it is asked for a token.
	if status := statusOf(err); isDenial(status) {
		return nil, &transport.Error{StatusCode: status, Errors: []transport.Diagnostic{{Code: transport.DeniedErrorCode, Message: err.Error()}}}
	}
	if err != nil || !isDenial(response.StatusCode) {
		return response, err
	}
	defer response.Body.Close()
	return nil, transport.CheckError(response)
}
