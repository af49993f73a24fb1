package config

import "github.com/cuegate/cuegate/internal/data/fieldpath"

// Functions says which composition functions may be run.
type Functions struct {
	Images []string `json:"images" doc:"Globs of the function packages that may be run in a container, as HOST/REPOSITORY with or without :TAG or @DIGEST. With --base, only the base revision's list applies."`
}

func (f Functions) validate() (fieldpath.Path, error) { return validGlobs("images", f.Images) }
