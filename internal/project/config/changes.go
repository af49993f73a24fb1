package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Changes adds to what change review knows of custom kinds.
type Changes struct {
	HarmlessKinds []string            `json:"harmlessKinds" doc:"Custom kinds whose objects can be deleted and created again with no loss: Kind, Kind.group or *.group."`
	ReplaceOn     map[string][]string `json:"replaceOn" doc:"By Kind or Kind.group, the fields below spec.forProvider that cannot change without replacing the cloud resource, such as engine or network.subnetId."`
}

var fieldPattern = regexp.MustCompile(`^\w+(\.\w+)*$`)

func (c Changes) validate() (fieldpath.Path, error) {
	for i, kind := range c.HarmlessKinds {
		if !kindPattern.MatchString(kind) {
			return fieldpath.New("harmlessKinds").Index(i), fmt.Errorf("%q names no kind; write Dashboard, Dashboard.example.com or *.example.com", kind)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(c.ReplaceOn)) {
		at := fieldpath.New("replaceOn", kind)
		if !kindPattern.MatchString(kind) {
			return at, fmt.Errorf("%q names no kind; write Database or Database.example.com", kind)
		}
		for i, field := range c.ReplaceOn[kind] {
			if !fieldPattern.MatchString(field) || strings.HasPrefix(field, "spec.forProvider.") {
				return at.Index(i), fmt.Errorf("%q is not a field below spec.forProvider; write engine or network.subnetId, with no list index", field)
			}
		}
	}
	return nil, nil
}
