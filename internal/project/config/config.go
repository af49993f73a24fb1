// Package config reads .cuegate.yaml.
package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// FileName is the name of the configuration file.
const FileName = ".cuegate.yaml"

// Config is one .cuegate.yaml. The doc and enum tags feed its JSON Schema; enum is enforced.
type Config struct {
	Version    int        `json:"version" enum:"1" doc:"The version of this format."`
	Kubernetes Version    `json:"kubernetes" enum:"1.32,1.33,1.34,1.35,1.36,1.37" doc:"The Kubernetes version whose rules apply."`
	Exclude    []string   `json:"exclude" doc:"Globs of folders that are not searched for Compositions, XRDs or modules."`
	Rules      Severities `json:"rules" enum:"error,warning,notice,off" doc:"Severities by rule ID, or by family as in object/*."`
	Overrides  []Override `json:"overrides" doc:"Severities for some files. Later entries win."`
	Search     string     `json:"search" enum:"none,default,deep" doc:"How many generated XRs to try."`
	RBAC       RBAC       `json:"rbac" doc:"What Crossplane may compose in your clusters."`
	CRDs       CRDs       `json:"crds" doc:"Where the CRDs of custom kinds come from, in addition to an API's crds folder."`
	Policy     Policy     `json:"policy" doc:"The platform's own rules. Each is off until set."`
	Contracts  Contracts  `json:"contracts" doc:"Component contracts: the CRDs, Secrets, variables and flags that an image needs to start."`
	Functions  Functions  `json:"functions" doc:"Composition functions that are not built in."`
	Bundles    Bundles    `json:"bundles" doc:"ServiceBundles."`
	Changes    Changes    `json:"changes" doc:"How check --base treats changes to your custom kinds."`
	Publish    Publish    `json:"publish" doc:"Defaults for cuegate publish."`

	// File is the absolute path of the file, or "" where there is none.
	File string `json:"-"`
	doc  *yamlfile.Document
	// above is the next configuration up the tree, or nil.
	above *Config
	// translation is set where the file governs another tree than its own.
	translation *Translation
}

// Version is a Kubernetes version. YAML takes 1.34 without quotes for a number.
type Version string

// UnmarshalJSON accepts both.
func (v *Version) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*v = Version(strings.TrimPrefix(strings.Trim(string(data), `"`), "v"))
	}
	return nil
}

// RBAC says what Crossplane has been granted beyond its defaults.
type RBAC struct {
	Granted []string `json:"granted" doc:"Kinds that Crossplane already has RBAC for, as Kind or Kind.group. * stands for all."`
}

// Read reads one file strictly. A fault in it is a *source.Error.
func Read(path string) (*Config, error) {
	text, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// It is read before any module, where no limit on memory holds yet.
	const maxSize = 1 << 20
	if len(text.Data) > maxSize {
		return nil, source.Errorf(source.Line(path, 1), "the configuration is larger than the limit of %d MiB", maxSize>>20)
	}
	return parse(text)
}

func parse(text yamlfile.Text) (*Config, error) {
	c := &Config{File: text.File}
	var err error
	if c.doc, err = text.Object(); err != nil || c.doc == nil {
		return c, err
	}
	// YAML 1.1 reads a bare off as false.
	fieldpath.Walk(c.doc.Value, func(at fieldpath.Path, value any) bool {
		if rules, ok := value.(map[string]any); ok && len(at) > 0 && at[len(at)-1].Key == "rules" {
			for id, severity := range rules {
				if severity == false {
					rules[id] = Off
				}
			}
		}
		return true
	})
	if err := c.doc.DecodeStrict(c); err != nil {
		return nil, err
	}
	return c, c.validate()
}

// Place returns where a setting stands.
func (c *Config) Place(path fieldpath.Path) source.Place {
	if c.doc == nil {
		return source.Place{}
	}
	return c.doc.Place(path)
}

// Resolve returns the absolute form of a path that the file gives.
func (c *Config) Resolve(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(c.File), filepath.FromSlash(path))
	}
	if c.translation != nil {
		return c.translation.Source(path)
	}
	return path
}

// Matches reports whether one of the file's globs matches path, or a folder above it.
func (c *Config) Matches(globs []string, path string) bool {
	if c.translation != nil {
		path = c.translation.Subject(path)
	}
	rel, err := filepath.Rel(filepath.Dir(c.File), path)
	return err == nil && slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		rel := filepath.ToSlash(rel)
		return doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob+"/**", rel)
	})
}
