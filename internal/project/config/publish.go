package config

import (
	"errors"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Publish holds defaults for the flags of cuegate publish. The Action has no other way to set them.
type Publish struct {
	Registry        string   `json:"registry" doc:"HOST/PREFIX under which all artifacts go."`
	Module          string   `json:"module" doc:"For an API below its CUE module's root, in a file in the API's own folder: the module path to publish it under, with no major version."`
	Flat            bool     `json:"flat" doc:"Put every repository directly under the prefix, for a registry that has no nested names."`
	FunctionRef     string   `json:"functionRef" doc:"An existing function image to use instead of building one."`
	Embed           bool     `json:"embed" doc:"Bake the module and its dependencies into the function image."`
	PinFunction     bool     `json:"pinFunction" doc:"Depend on the function by digest, not by range."`
	Crossplane      string   `json:"crossplaneConstraint" doc:"The range of Crossplane versions that may install a release."`
	CompositionName string   `json:"compositionName" doc:"The Composition's name, instead of PLURAL.GROUP."`
	PullSecret      string   `json:"pullSecret" doc:"The Secret with which the printed manifests reach a private registry."`
	AllowFiles      []string `json:"allowFiles" doc:"Globs, within the module, of files to publish although they look like secrets, are hidden, or are generated CUE that git ignores."`
}

func (p Publish) validate() (fieldpath.Path, error) {
	if p.Embed && p.FunctionRef != "" {
		return fieldpath.New("embed"), errors.New("a module cannot be embedded in a function that exists: remove this or functionRef")
	}
	if strings.Contains(p.Module, "@") {
		return fieldpath.New("module"), errors.New("the tag gives the major version: remove the @ and what follows it")
	}
	return validGlobs("allowFiles", p.AllowFiles)
}
