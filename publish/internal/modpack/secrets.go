package modpack

import (
	"archive/zip"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// secretNames are the files in which tools keep credentials. The last is left in the workspace by a GitHub Action.
var secretNames = []string{
	"**/{.env,.env.*,*.env,.envrc}",
	"**/{.netrc,_netrc,.npmrc,.pypirc,.git-credentials,.vault-token,.dockercfg,.htpasswd}",
	"**/{id_rsa,id_dsa,id_ecdsa,id_ed25519,*.key,*.p12,*.pfx,*.jks}",
	"**/{kubeconfig,*.kubeconfig,kubeconfig.yaml,.kube/config,.docker/config.json,.aws/credentials}",
	"**/*.{tfstate,tfstate.backup}",
	"**/gha-creds-*.json",
}

// templateSuffixes mark a file that shows which settings exist and holds none.
var templateSuffixes = []string{".example", ".sample", ".template", ".dist", ".cue"}

// A private key is a secret under any name, except in CUE and in fixtures, where its author put it to be read.
var privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(\s|\\n)+[A-Za-z0-9+/]{40}`)

func (f *Folder) refuseSecrets(packed *zip.Reader, allow []string) error {
	var found []string
	for _, file := range packed.File {
		if matches(allow, file.Name) {
			continue
		}
		data, err := fs.ReadFile(packed, file.Name)
		if err != nil {
			return err
		}
		if isSecret(file.Name, data) {
			found = append(found, file.Name)
		}
	}
	if len(found) > 0 {
		return f.fault(found[0], "the module would be published with what looks like a secret: %s; move it out of the module, or pass --allow-file NAME if it is not a secret", Listing(found))
	}
	return nil
}

func isSecret(name string, data []byte) bool {
	extension := path.Ext(name)
	if !slices.Contains(templateSuffixes, extension) && matches(secretNames, strings.ToLower(name)) {
		return true
	}
	return extension != ".cue" && extension != ".txtar" && privateKey.Match(data)
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}
