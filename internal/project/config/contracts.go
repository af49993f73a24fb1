package config

import (
	"fmt"
	"regexp"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

// Contracts says where component contracts are looked for.
type Contracts struct {
	Images []string `json:"images" doc:"Patterns of the images whose contract is fetched from their registry. * stands for any characters."`
}

var imagePattern = regexp.MustCompile(`^[\w*][\w*.:@-]*(/[\w*.:@-]+)*$|^\[[0-9a-f:]+\][\d*:]*(/[\w*.:@-]+)+$`)

// validate refuses a pattern that no image can match, since no contract would be looked for.
func (c Contracts) validate() (fieldpath.Path, error) {
	for i, pattern := range c.Images {
		if !imagePattern.MatchString(pattern) {
			return fieldpath.New("images").Index(i), fmt.Errorf("%q matches no image; write HOST/REPOSITORY, with * for any characters", pattern)
		}
	}
	return nil, nil
}
