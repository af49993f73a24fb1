// Package chart checks the values of a Helm release against its chart's values.schema.json,
// with the validator that Helm uses.
package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/kube/apply"
)

// The files of a chart that are read.
const (
	metaFile     = "Chart.yaml"
	defaultsFile = "values.yaml"
	schemaFile   = "values.schema.json"
)

// ErrNoSchema is a chart that says nothing of its values.
var ErrNoSchema = errors.New("the chart has no " + schemaFile)

// Chart is as much of a chart as checking values needs.
type Chart struct {
	schema   *jsonschema.Schema
	defaults apply.Object
	// subcharts are the keys below which other charts' defaults apply.
	subcharts []string
}

type metadata struct {
	Name, Version string
	Dependencies  []struct{ Name, Alias string }
}

// newChart takes the contents of a chart's files, by name.
func newChart(files map[string][]byte) (*Chart, error) {
	if len(files[schemaFile]) == 0 {
		return nil, ErrNoSchema
	}
	c := &Chart{}
	var meta metadata
	if yaml.Unmarshal(files[metaFile], &meta) != nil || yaml.Unmarshal(files[defaultsFile], &c.defaults) != nil {
		return nil, fmt.Errorf("the chart's %s or %s is not valid", metaFile, defaultsFile)
	}
	for _, dependency := range meta.Dependencies {
		c.subcharts = append(c.subcharts, cmp.Or(dependency.Alias, dependency.Name))
	}
	var err error
	if c.schema, err = compile(source.Text(files[schemaFile])); err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("the chart's %s cannot be used: %s", schemaFile, reason)
	}
	return c, nil
}

func compile(text []byte) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	// With no scheme to load from, a $ref can lead neither to a file nor to a host.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	const url = "chart:///" + schemaFile
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	return compiler.Compile(url)
}

// Validate lists what Helm would reject in the values, once they are merged over the chart's own.
// Paths start at the values. No message quotes a string of theirs.
func (c *Chart) Validate(values apply.Object) []apply.Problem {
	merged := merge(c.defaults, values)
	failure, failed := errors.AsType[*jsonschema.ValidationError](c.schema.Validate(merged))
	if !failed {
		return nil
	}
	problems := slices.DeleteFunc(explain(failure, merged), func(p apply.Problem) bool {
		return p.Class == apply.Missing && slices.Contains(c.subcharts, p.Path[0].Key)
	})
	slices.SortFunc(problems, func(a, b apply.Problem) int {
		return cmp.Or(fieldpath.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return problems
}

// merge lays values over defaults as Helm does: maps are merged, and null removes a key.
func merge(defaults, values apply.Object) apply.Object {
	merged := apply.Object{}
	maps.Copy(merged, defaults)
	for key, value := range values {
		switch value := value.(type) {
		case nil:
			delete(merged, key)
		case apply.Object:
			below, _ := defaults[key].(apply.Object)
			merged[key] = merge(below, value)
		default:
			merged[key] = value
		}
	}
	return merged
}

func explain(failure *jsonschema.ValidationError, values apply.Object) []apply.Problem {
	at := pathOf(failure.InstanceLocation, values)
	var problems []apply.Problem
	switch fault := failure.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		return []apply.Problem{{Path: at, Class: apply.InvalidValue, Message: "must have one of the forms that the schema lists"}}
	case *kind.Pattern:
		return []apply.Problem{{Path: at, Class: apply.InvalidValue, Message: "must match " + fault.Want}}
	case *kind.Format:
		return []apply.Problem{{Path: at, Class: apply.InvalidValue, Message: "must have the format " + fault.Want}}
	case *kind.Type:
		return []apply.Problem{{Path: at, Class: apply.WrongType, Message: fmt.Sprintf("must be of type %s, not %s", strings.Join(fault.Want, " or "), fault.Got)}}
	case *kind.Required:
		for _, key := range fault.Missing {
			problems = append(problems, apply.Problem{Path: at.Key(key), Class: apply.Missing, Message: "required"})
		}
		return problems
	case *kind.AdditionalProperties:
		for _, key := range fault.Properties {
			problems = append(problems, apply.Problem{Path: at.Key(key), Class: apply.UnknownField, Message: "unknown field"})
		}
		return problems
	}
	if len(failure.Causes) == 0 {
		return []apply.Problem{{Path: at, Class: apply.InvalidValue, Message: failure.ErrorKind.LocalizedString(message.NewPrinter(language.English))}}
	}
	for _, cause := range failure.Causes {
		problems = append(problems, explain(cause, values)...)
	}
	return problems
}

// pathOf tells a list's index from a key that is a number.
func pathOf(location []string, values apply.Object) fieldpath.Path {
	var path fieldpath.Path
	for _, step := range location {
		holder, _ := path.Get(values)
		index, err := strconv.Atoi(step)
		if _, isList := holder.([]any); isList && err == nil {
			path = path.Index(index)
		} else {
			path = path.Key(step)
		}
	}
	return path
}
