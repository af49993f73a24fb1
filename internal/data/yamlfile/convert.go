package yamlfile

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/source"
)

const (
	// MaxDepth bounds the nesting of a document.
	MaxDepth = 200
	// MaxAliasBytes bounds what the aliases of one file expand to. A value counts as its
	// text and valueBytes more.
	MaxAliasBytes = 16 << 20
	valueBytes    = 32
)

// converter turns nodes into values. budget is what aliases may still expand to.
type converter struct {
	doc    *Document
	budget int
	// alias is the outermost one that is being expanded.
	alias *yaml.Node
	// misreadings, if set, collects what kubectl would misread, in place of refusing it.
	misreadings *[]*source.Error
}

// misread returns the error for something that kubectl accepts, but not as it was meant.
func (c *converter) misread(n *yaml.Node, format string, args ...any) error {
	err := &source.Error{Place: c.doc.placeOf(n), Message: fmt.Sprintf(format, args...)}
	if c.misreadings == nil {
		return err
	}
	*c.misreadings = append(*c.misreadings, err)
	return nil
}

func (c *converter) errorf(n *yaml.Node, format string, args ...any) error {
	return source.Errorf(c.doc.placeOf(n), format, args...)
}

func (c *converter) value(n *yaml.Node, key string, depth int) (any, error) {
	if c.alias != nil {
		c.budget -= valueBytes + len(key) + len(n.Value)
		if c.budget < 0 {
			return nil, c.errorf(c.alias, "aliases expand this file by more than the limit of %d MiB", MaxAliasBytes>>20)
		}
	}
	if depth > MaxDepth {
		return nil, c.errorf(n, "the document is nested deeper than the limit of %d levels", MaxDepth)
	}
	switch n.Kind {
	case yaml.AliasNode:
		if c.alias == nil {
			c.alias = n
			defer func() { c.alias = nil }()
		}
		return c.value(n.Alias, key, depth+1)
	case yaml.MappingNode:
		return c.mapping(n, depth)
	case yaml.SequenceNode:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			var err error
			if items[i], err = c.value(item, key, depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return c.scalar(n, key)
	}
}

func (c *converter) mapping(n *yaml.Node, depth int) (any, error) {
	fields := make(map[string]any, len(n.Content)/2)
	var merges []*yaml.Node
	for i := 0; i < len(n.Content); i += 2 {
		keyNode, valueNode := n.Content[i], n.Content[i+1]
		if keyNode.Tag == "!!merge" {
			merges = append(merges, valueNode)
			continue
		}
		key, err := c.key(keyNode)
		if err != nil {
			return nil, err
		}
		if _, repeated := fields[key]; repeated {
			if err := c.misread(keyNode, "the key %q appears twice in one mapping; keep one", key); err != nil {
				return nil, err
			}
		}
		if fields[key], err = c.value(valueNode, key, depth+1); err != nil {
			return nil, err
		}
	}
	for _, merge := range merges {
		if err := c.merge(fields, merge, depth); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// merge adds what a << key brings, where fields lacks it.
func (c *converter) merge(fields map[string]any, n *yaml.Node, depth int) error {
	value, err := c.value(n, "", depth+1)
	if err != nil {
		return err
	}
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, from := range sources {
		more, ok := from.(map[string]any)
		if !ok {
			return c.errorf(n, "<< takes a mapping or a list of mappings")
		}
		for key, value := range more {
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
	}
	return nil
}

// key refuses a key that would reach the cluster spelt otherwise than it is written.
func (c *converter) key(n *yaml.Node) (string, error) {
	if n.Kind != yaml.ScalarNode {
		return "", c.errorf(n, "a key must be plain text")
	}
	value, err := c.scalar(n, "")
	read := "null"
	switch value := value.(type) {
	case string:
		return value, nil
	case bool:
		read = strconv.FormatBool(value)
	case int64:
		read = strconv.FormatInt(value, 10)
	case float64:
		read = strconv.FormatFloat(value, 'g', -1, 32)
	}
	if err == nil && (read != n.Value || value == nil) {
		err = c.misread(n, "kubectl reads the key %s as %s (YAML 1.1); put it in quotes", n.Value, read)
	}
	return read, err
}

// oldBooleans are the words that kubectl, which reads YAML 1.1, takes for booleans.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

var (
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9]+$`)
	wholeNumber = regexp.MustCompile(`^[-+]?[0-9]+$`)
)

// scalar's messages quote no value, since it may be a secret.
func (c *converter) scalar(n *yaml.Node, key string) (any, error) {
	if truth, ok := oldBooleans[n.Value]; ok && n.Style == 0 {
		return truth, nil
	}
	if n.Tag == "!!str" || n.Tag == "!!timestamp" {
		return n.Value, nil
	}
	var value any
	if err := n.Decode(&value); err != nil {
		return nil, c.errorf(n, "this value is not a valid %s", n.Tag)
	}
	// File modes are the one place where octal is meant.
	if leadingZero.MatchString(n.Value) && !strings.HasSuffix(strings.ToLower(key), "mode") {
		if err := c.misread(n, "kubectl reads a number with a leading zero as octal, or drops the zero; put it in quotes, or remove the zero"); err != nil {
			return nil, err
		}
	}
	switch number := value.(type) {
	case int:
		return int64(number), nil
	case int64:
		return number, nil
	case uint64:
		return float64(number), nil
	case float64:
		if math.IsInf(number, 0) || math.IsNaN(number) {
			return nil, c.errorf(n, "JSON has no infinity and no NaN")
		}
		if number == math.Trunc(number) && math.Abs(number) < 1<<53 && !wholeNumber.MatchString(n.Value) {
			return int64(number), nil
		}
	}
	return value, nil
}
