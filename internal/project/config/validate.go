package config

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cuegate/cuegate/internal/data/conform"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// validator is a section with rules of its own. It returns the path, within it, of a fault.
type validator interface {
	validate() (fieldpath.Path, error)
}

func (c *Config) validate() error {
	if at, err := validGlobs("exclude", c.Exclude); err != nil {
		return source.Errorf(c.Place(at), "%v", err)
	}
	for _, mention := range c.Mentions() {
		if mention.severity == "" {
			return source.Errorf(mention.Place, "%s has no severity; give one of: error, warning, notice, off", mention.ID)
		}
	}
	var first error
	conform.Inspect(nil, *c, func(part conform.Part) bool {
		isListedSection := part.Value.Kind() == reflect.Struct && len(part.Path) > 0 && part.Path[len(part.Path)-1].IsIndex
		if first != nil || part.Value.IsZero() && !isListedSection {
			return false
		}
		first = c.check(part)
		return true
	})
	return first
}

func validGlobs(key string, globs []string) (fieldpath.Path, error) {
	for i, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fieldpath.New(key).Index(i), fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil, nil
}

// check runs a part's validator, and enforces its enum tag.
func (c *Config) check(part conform.Part) error {
	if section, ok := part.Value.Interface().(validator); ok {
		if within, err := section.validate(); err != nil {
			at := part.Path.Join(within)
			return source.Errorf(c.Place(at), "%s: %v", at, err)
		}
	}
	if choices, outside := part.OutsideEnum(); outside {
		return source.Errorf(c.Place(part.Path), "%s is %v, but must be one of: %s", part.Path, reflect.Indirect(part.Value), strings.Join(choices, ", "))
	}
	return nil
}
