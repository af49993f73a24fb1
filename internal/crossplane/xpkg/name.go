// Package xpkg builds Crossplane packages, and the documents in them, as values. It asks no registry.
package xpkg

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

const maxName = validation.DNS1123LabelMaxLength

// Repository parses the repository of a package that Crossplane can install.
func Repository(text string) (name.Repository, error) {
	repo, err := name.NewRepository(text, name.StrictValidation)
	if err != nil {
		return repo, fmt.Errorf("%q is not a package's repository: write HOST/PATH in lower case, with no tag or digest", text)
	}
	if host, _, _ := strings.Cut(text, "/"); !strings.Contains(host, ".") {
		return repo, fmt.Errorf("the host of %q has no dot, so Crossplane would refuse to install from it; for localhost, write 127.0.0.1", text)
	}
	return repo, nil
}

// ObjectName returns the name that Crossplane gives a package which it installs as a dependency.
//
// crossplane-runtime has this rule as xpkg.ToDNSLabel, but that package links Sigstore and three cloud SDKs.
// The end-to-end tests hold this one to what Crossplane does.
func ObjectName(repo name.Repository) string {
	path := repo.RepositoryStr()
	label := strings.NewReplacer("/", "-", ".", "-", "_", "").Replace(path[:min(len(path), maxName)])
	return strings.Trim(label, "-")
}

// FunctionName returns the name by which a Composition must refer to the function in a repository.
func FunctionName(repository string) (string, error) {
	repo, err := Repository(repository)
	if err != nil {
		return "", err
	}
	label := ObjectName(repo)
	if len(validation.IsDNS1035Label(label)) > 0 {
		return "", fmt.Errorf("%s cannot be installed as a dependency: Crossplane would name its Service %q, and that must start with a letter", repository, label)
	}
	return label, nil
}

// CompositionName returns the name of an XRD's Composition: the XRD's own, since Compositions of all
// groups share one name space. A name over 63 characters would get no revision, so it is shortened.
func CompositionName(xrdName string) string {
	if len(xrdName) <= maxName {
		return xrdName
	}
	suffix := fmt.Sprintf("-%.4x", sha256.Sum256([]byte(xrdName)))
	return strings.TrimRight(xrdName[:maxName-len(suffix)], ".-") + suffix
}

// CheckVersion reports a version of a dependency that is neither a range nor a digest.
func CheckVersion(version string) error {
	if _, err := v1.NewHash(version); err == nil {
		return nil
	}
	if _, err := semver.NewConstraint(version); err != nil {
		return fmt.Errorf("version %q is neither a semantic version range, such as >=v0.3.0, nor a sha256 digest", version)
	}
	return nil
}
