package engine

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/secrets"
)

// censor words CUE's errors, which quote both sides of a conflict, without what must not
// reach a log: the values of Secrets, and the bodies of observed and required objects.
type censor struct {
	rendering *rendering
	secrets   secrets.Set
	// foreign holds the strings in those bodies, quoted.
	foreign map[string]bool
}

func (r *rendering) newCensor() *censor {
	c := &censor{rendering: r, foreign: map[string]bool{}}
	add := func(object Object) {
		c.secrets.Collect(object)
		fieldpath.Walk(object, func(at Path, value any) bool {
			if text, ok := value.(string); ok && len(at) > 1 && text != r.input.Name && text != r.input.Namespace {
				c.foreign[strconv.Quote(text)] = true
			}
			return true
		})
	}
	for _, object := range r.input.Observed {
		add(object)
	}
	for _, objects := range r.input.Required {
		for _, object := range objects {
			add(object)
		}
	}
	return c
}

var (
	// harmless matches type names and bare field names.
	harmless = regexp.MustCompile(`^[A-Za-z_#(][A-Za-z_#.|() ]*$`)
	quoted   = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func (c *censor) message(e cueerrors.Error, path Path) string {
	// A sentence with nothing put into it is the module's source, not a value.
	hideAll := c.sensitive(path) && !c.rendering.module.refusals()[locate.Pos(e.Position())].fixed
	var parts []string
	for err := error(e); err != nil; err = errors.Unwrap(err) {
		cueErr, ok := err.(cueerrors.Error) //nolint:errorlint // each link of the chain is worded alone
		if !ok {
			parts = append(parts, fmt.Sprint(c.argument(err, hideAll)))
			break
		}
		format, args := cueErr.Msg()
		args = slices.Clone(args)
		for i, arg := range args {
			args[i] = c.argument(arg, hideAll)
		}
		if part := fmt.Sprintf(format, args...); part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	message := []rune(c.secrets.Scrub(strings.Join(parts, ": ")))
	const most = 600
	if len(message) > most {
		return string(message[:most]) + "…"
	}
	return string(message)
}

// text is an argument that has been worded already.
type text string

func (t text) String() string { return string(t) }

func (c *censor) argument(arg any, hideAll bool) any {
	if _, isCount := arg.(int); isCount {
		return arg
	}
	worded := fmt.Sprint(arg)
	switch {
	case hideAll && !harmless.MatchString(worded):
		worded = secrets.Hidden
	case strings.HasPrefix(worded, "{") && len(worded) > len("{}"):
		worded = "{...}"
	case strings.HasPrefix(worded, "[") && len(worded) > len("[]"):
		worded = "[...]"
	case c.foreign[strconv.Quote(worded)] && !harmless.MatchString(worded):
		worded = secrets.Hidden
	default:
		if _, isText := arg.(string); !isText && strings.Trim(worded, "-0123456789") == "" {
			return arg
		}
	}
	return text(quoted.ReplaceAllStringFunc(worded, func(literal string) string {
		if c.foreign[literal] {
			return secrets.Hidden
		}
		return literal
	}))
}

// sensitive reports whether path leads into a delivered object or a Secret's values.
func (c *censor) sensitive(path Path) bool {
	for i, step := range path {
		switch step.Key {
		case "stringData", "observedResources", "requiredResources":
			return true
		case "data":
			kind := locate.Lookup(c.rendering.value, path[:i].Key("kind"))
			if !kind.Exists() {
				return true
			}
			if name, err := kind.String(); err != nil || name == "Secret" {
				return true
			}
		}
	}
	return false
}
