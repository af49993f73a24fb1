package config

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Find returns the nearest configuration at or above dir, or an empty one. It looks no higher
// than the git root.
func Find(dir string) (*Config, error) {
	c, err := FindWithin(dir, source.Nearest(dir, ".git"))
	if err != nil {
		return nil, err
	}
	for _, layer := range c.Layers() {
		if err := layer.confine(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// confine refuses a path that leads out of the repository, before anything reads it.
func (c *Config) confine() error {
	check := func(at fieldpath.Path, path string) error {
		if source.Escapes(c.Resolve(path), filepath.Dir(c.File)) {
			return source.Errorf(c.Place(at), "%s %s", path, source.OutsideAdvice)
		}
		return nil
	}
	var faults []error
	for i, path := range c.CRDs.Paths {
		faults = append(faults, check(fieldpath.New("crds", "paths").Index(i), path))
	}
	for i, path := range c.Policy.Admission.Paths {
		faults = append(faults, check(fieldpath.New("policy", "admission", "paths").Index(i), path))
	}
	// Anything else is an OCI reference.
	if stdlib := c.Bundles.Stdlib; strings.HasPrefix(stdlib, ".") || filepath.IsAbs(stdlib) {
		faults = append(faults, check(fieldpath.New("bundles", "stdlib"), stdlib))
	}
	return cmp.Or(faults...)
}

// FindWithin is Find for a tree that is no repository, such as a copy of an earlier revision.
func FindWithin(dir, root string) (*Config, error) {
	var found []*Config
	for {
		c, err := readIn(dir)
		if err != nil {
			return nil, err
		}
		if c != nil {
			found = append(found, c)
		}
		if dir == root || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	if len(found) == 0 {
		return &Config{}, nil
	}
	for i, above := range found[1:] {
		found[i].above = above
	}
	return found[0], nil
}

// readIn returns a folder's own configuration, or nil.
func readIn(dir string) (*Config, error) {
	c, err := Read(filepath.Join(dir, FileName))
	if !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	misnamed := filepath.Join(dir, ".cuegate.yml")
	if source.Exists(misnamed) {
		return nil, source.Errorf(source.Line(misnamed, 1), "this file is not read; name it %s", FileName)
	}
	return nil, nil
}

// Layers returns the configuration and those above it, nearest first. A module must meet the
// policy of each. All other settings are the nearest one's alone.
func (c *Config) Layers() []*Config {
	var layers []*Config
	for ; c != nil; c = c.above {
		layers = append(layers, c)
	}
	return layers
}

// Translation lets the configuration of one tree govern the modules of another.
type Translation struct {
	// Subject returns where a governed file would be in the configuration's own tree.
	Subject func(file string) string
	// Source returns where to read a file or folder that the configuration names.
	Source func(path string) string
}

// Across returns a copy of the configuration, and of those above it, that governs another tree.
func (c *Config) Across(t Translation) *Config {
	copied := *c
	copied.translation = &t
	if c.above != nil {
		copied.above = c.above.Across(t)
	}
	return &copied
}

// Sources returns the absolute files and folders of CRDs and policies that apply under the configuration.
func (c *Config) Sources() []string {
	var sources []string
	for _, path := range c.CRDs.Paths {
		sources = append(sources, c.Resolve(path))
	}
	for _, layer := range c.Layers() {
		for _, path := range layer.Policy.Admission.Paths {
			sources = append(sources, layer.Resolve(path))
		}
	}
	return sources
}
