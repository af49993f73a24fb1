package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Severities maps a rule ID, or family/*, to a severity or to Off.
type Severities map[string]string

// Off silences a rule.
const Off = "off"

// Override sets severities for the findings in some files.
type Override struct {
	Paths []string   `json:"paths" doc:"Globs of files or folders, relative to this file."`
	Rules Severities `json:"rules" enum:"error,warning,notice,off" doc:"Like the top-level rules, for these paths."`
}

// Severity returns what is configured for a rule's findings in a file, or "".
func (c *Config) Severity(rule, file string) string {
	severity, _ := c.severity(rule, file)
	return severity
}

// SeverityPlace returns the entry that Severity goes by, or the zero Place.
func (c *Config) SeverityPlace(rule, file string) source.Place {
	severity, path := c.severity(rule, file)
	if severity == "" {
		return source.Place{}
	}
	return c.doc.KeyPlace(path)
}

func (c *Config) severity(rule, file string) (severity string, path fieldpath.Path) {
	family, _, _ := strings.Cut(rule, "/")
	apply := func(at fieldpath.Path, rules Severities) {
		for _, key := range []string{family + "/*", rule} {
			if set, ok := rules[key]; ok {
				severity = set
				path = at.Key("rules", key)
			}
		}
	}
	apply(nil, c.Rules)
	for i, override := range c.Overrides {
		if c.Matches(override.Paths, file) {
			apply(fieldpath.New("overrides").Index(i), override.Rules)
		}
	}
	return severity, path
}

// Mention is a rule ID or family/* that the file names.
type Mention struct {
	ID    string
	Place source.Place

	severity string
}

// Mentions lists the rules that the file names.
func (c *Config) Mentions() []Mention {
	var mentions []Mention
	add := func(at fieldpath.Path, rules Severities) {
		for _, id := range slices.Sorted(maps.Keys(rules)) {
			mentions = append(mentions, Mention{ID: id, Place: c.doc.KeyPlace(at.Key("rules", id)), severity: rules[id]})
		}
	}
	add(nil, c.Rules)
	for i, override := range c.Overrides {
		add(fieldpath.New("overrides").Index(i), override.Rules)
	}
	return mentions
}

func (o Override) validate() (fieldpath.Path, error) {
	if len(o.Paths) == 0 {
		return nil, fmt.Errorf("an override needs paths")
	}
	return validGlobs("paths", o.Paths)
}
