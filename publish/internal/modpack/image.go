package modpack

import (
	"io/fs"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/cuegate/cuegate/internal/registry/modules"
	"github.com/cuegate/cuegate/internal/registry/oci"
)

// Image returns a packed module as a value to push.
func Image(m *modules.Module) (v1.Image, error) {
	packed, err := contents(m)
	if err != nil {
		return nil, err
	}
	declaration, err := fs.ReadFile(packed, moduleFile)
	if err != nil {
		return nil, err
	}
	return oci.NewImage(m.Manifest, []byte(emptyConfig), m.Zip, declaration)
}

// Digests returns the digest of each of a module's files, by its path.
func Digests(m *modules.Module) (map[string]v1.Hash, error) {
	packed, err := contents(m)
	if err != nil {
		return nil, err
	}
	digests := map[string]v1.Hash{}
	for _, file := range packed.File {
		if file.FileInfo().IsDir() {
			continue
		}
		data, err := fs.ReadFile(packed, file.Name)
		if err != nil {
			return nil, err
		}
		digests[file.Name] = oci.Sum(data)
	}
	return digests, nil
}
