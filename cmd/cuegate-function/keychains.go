package main

import (
	"errors"
	"io"
	"regexp"

	ecr "github.com/awslabs/amazon-ecr-credential-helper/ecr-login"
	"github.com/chrismellard/docker-credential-acr-env/pkg/credhelper"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/google"
)

// cloudKeychains give the pod's own identity to ECR, Artifact Registry and ACR, as Crossplane's do for packages.
// Each answers only for its cloud's hosts. They are linked here alone, since the SDKs would slow every start of cuegate.
func cloudKeychains() []authn.Keychain {
	return []authn.Keychain{
		google.Keychain,
		authn.NewKeychainFromHelper(ecr.NewECRHelper(ecr.WithLogger(io.Discard))),
		authn.NewKeychainFromHelper(azureOnly{credhelper.NewACRCredentialsHelper()}),
	}
}

// azureOnly keeps the pod's token from hosts such as a.azurecr.io.example.com, which the helper takes for Azure's.
type azureOnly struct{ helper authn.Helper }

var azureHost = regexp.MustCompile(`^[a-z0-9.-]+\.azurecr\.(io|cn|us)$`)

func (a azureOnly) Get(host string) (user, secret string, err error) {
	if !azureHost.MatchString(host) {
		return "", "", errors.New("the host is not Azure's")
	}
	return a.helper.Get(host)
}
