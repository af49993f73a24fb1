package config

import "github.com/cuegate/cuegate/internal/data/fieldpath"

// Bundles says where ServiceBundles are, and what they are converted with.
type Bundles struct {
	Files  []string `json:"files" doc:"Globs of bundles that are not called servicebundle.yaml."`
	Stdlib string   `json:"stdlib" doc:"A stdlib to use instead of each bundle's meta.stdlib: an OCI reference, or a folder that starts with ./ or ../."`
}

func (b Bundles) validate() (fieldpath.Path, error) { return validGlobs("files", b.Files) }
