package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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
	return c.check(nil, reflect.ValueOf(*c), "")
}

func validGlobs(key string, globs []string) (fieldpath.Path, error) {
	for i, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			return fieldpath.New(key).Index(i), fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil, nil
}

// check enforces enum tags and runs validators, all the way down.
func (c *Config) check(at fieldpath.Path, v reflect.Value, enum string) error {
	if v.IsZero() && (v.Kind() != reflect.Struct || len(at) == 0 || !at[len(at)-1].IsIndex) {
		return nil
	}
	if section, ok := v.Interface().(validator); ok {
		if within, err := section.validate(); err != nil {
			return source.Errorf(c.Place(at.Join(within)), "%s: %v", at.Join(within), err)
		}
	}
	var err error
	switch v.Kind() {
	case reflect.Pointer:
		return c.check(at, v.Elem(), enum)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); err == nil && name != "" && name != "-" {
				err = c.check(at.Key(name), value, field.Tag.Get("enum"))
			}
		}
	case reflect.Slice:
		for i := 0; err == nil && i < v.Len(); i++ {
			err = c.check(at.Index(i), v.Index(i), enum)
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for i := 0; err == nil && i < len(keys); i++ {
			err = c.check(at.Key(keys[i].String()), v.MapIndex(keys[i]), enum)
		}
	default:
		if allowed := strings.Split(enum, ","); enum != "" && !slices.Contains(allowed, fmt.Sprint(v)) {
			return source.Errorf(c.Place(at), "%s is %v, but must be one of: %s", at, v, strings.Join(allowed, ", "))
		}
	}
	return err
}
