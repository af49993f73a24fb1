package action

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/cuegate/cuegate/internal/registry/credential"
)

// ownRegistry returns the host of the container registry that goes with a GitHub server.
func ownRegistry(serverURL string) string {
	if host := hostname(serverURL); host != "github.com" {
		return "containers." + host
	}
	return "ghcr.io"
}

func hostname(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

// logins says which registry gets which secret. The job's token goes only to GitHub's own hosts,
// and gives way to a login that an earlier step has made.
func (j *job) logins() []credential.Login {
	host, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(j.in.registry), "oci://"), "+insecure"), "/")
	user := cmp.Or(j.in.registryUsername, j.gh.Actor)
	var logins []credential.Login
	if j.in.registryPassword != "" {
		logins = append(logins, credential.Login{Host: host, User: user, Token: j.in.registryPassword})
	}
	if j.in.token == "" {
		return logins
	}
	if host != "" && hostname("//"+host) == hostname(j.gh.ServerURL) {
		logins = append(logins, credential.Login{Host: host, User: user, Token: j.in.token, Fallback: true})
	}
	return append(logins, credential.Login{Host: ownRegistry(j.gh.ServerURL), User: j.gh.Actor, Token: j.in.token, Fallback: true})
}
