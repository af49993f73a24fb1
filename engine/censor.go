package engine

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"

	"github.com/cuegate/cuegate/internal/cue/locate"
	"github.com/cuegate/cuegate/internal/cue/secretflow"
	"github.com/cuegate/cuegate/internal/data/secrets"
)

// censor words CUE's errors, which quote the values that they are about, without what must not
// reach a log or an XR's events: secrets, the environment, the context, and observed and required objects.
//
// CUE does not say what a value was computed from. So where any of these is in play, a value
// is shown only if it is made of words that the source or the XR has in the open.
type censor struct {
	known  *secrets.Set
	strict bool
}

// cueWords are what CUE says in place of a value.
const cueWords = "string bytes int float number bool null struct list true false top bottom func Ready NotReady"

func (m *Module) readSecrets() *secretflow.Flow { return secretflow.Read(m.instance, m.Owns) }

func (m *Module) newCensor(in Input) *censor {
	known := m.secretsOf(in)
	known.AddAll(in.Environment)
	known.AddAll(in.Context)
	delivered := len(in.Observed) > 0
	for _, objects := range in.Required {
		delivered = delivered || len(objects) > 0
	}
	return &censor{known: known, strict: delivered || len(in.Environment) > 0 || !known.Empty()}
}

// secretsOf returns what the source, the XR and the cluster's objects hold in secret places.
func (m *Module) secretsOf(in Input) *secrets.Set {
	known := &secrets.Set{}
	known.Include(m.secrets().Known())
	known.AddName(cueWords)
	known.AddName(in.Name)
	known.AddName(in.Namespace)
	known.CollectInput("spec", in.Spec, m.secrets(), nil)
	if m.takes[InputComposite] {
		known.CollectInput(InputComposite, compositeOf(in), m.secrets(), nil)
	}
	known.AddDetails(in.Connections)
	for _, object := range in.Observed {
		known.Collect(object)
	}
	for _, objects := range in.Required {
		for _, object := range objects {
			known.Collect(object)
		}
	}
	return known
}

// Printable returns text that was computed from an input, such as a resource key, with
// anything hidden that may have come from a Secret or the environment.
func (m *Module) Printable(in Input, computed string) string {
	return m.newCensor(in).computed(computed)
}

func (c *censor) computed(text string) string {
	if !c.strict {
		return text
	}
	return c.known.OnlyOpen(text)
}

// sentence hides the quotations and numbers in a sentence that are not open.
func (c *censor) sentence(text string) string {
	if !c.strict {
		return c.known.Scrub(text)
	}
	return c.known.OnlyOpenValues(text)
}

// path hides the labels that were computed from a secret.
func (c *censor) path(path Path) Path {
	shown := slices.Clone(path)
	for i, step := range shown {
		shown[i].Key = c.computed(step.Key)
	}
	return shown
}

func (r *rendering) message(e cueerrors.Error, path Path, c *censor) string {
	call := r.module.refusals()[locate.Pos(e.Position())]
	// Among a Secret's values, and in a token that does not parse, even the source's own literals are hidden.
	closed := r.inSecret(path)
	word := func(format string, arg any) any {
		switch {
		case call.fixed:
			return arg
		case call.exists:
			return text(c.computed(fmt.Sprint(arg)))
		}
		return c.argument(arg, closed || !r.value.Exists() && strings.Contains(format, "found"))
	}
	var parts []string
	for err := error(e); err != nil; err = errors.Unwrap(err) {
		cueErr, ok := err.(cueerrors.Error) //nolint:errorlint // each link of the chain is worded alone
		if !ok {
			parts = append(parts, fmt.Sprint(word("", err)))
			break
		}
		format, args := cueErr.Msg()
		args = slices.Clone(args)
		for i, arg := range args {
			args[i] = word(format, arg)
		}
		part := fmt.Sprintf(format, args...)
		if len(args) == 0 && call.exists && !call.fixed {
			part = c.computed(part)
		}
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	message := []rune(c.known.Scrub(strings.Join(parts, ": ")))
	const maxLength = 600
	if len(message) > maxLength {
		return string(message[:maxLength]) + "…"
	}
	return string(message)
}

// text is an argument that has been worded already. It prints as it is with any verb but %q.
type text string

func (t text) Format(f fmt.State, verb rune) {
	if verb == 'q' && t != secrets.Hidden {
		t = text(strconv.Quote(string(t)))
	}
	_, _ = io.WriteString(f, string(t)) // the target is a buffer
}

func (c *censor) argument(arg any, closed bool) any {
	worded := fmt.Sprint(arg)
	const maxCount = 100
	count, isCount := arg.(int)
	switch {
	case isCount && count < maxCount && !c.known.Has(worded):
		return arg
	case strings.HasPrefix(worded, "{") && len(worded) > len("{}"):
		return text("{...}")
	case strings.HasPrefix(worded, "[") && len(worded) > len("[]"):
		return text("[...]")
	case closed:
		worded = secrets.HideValues(worded)
	}
	if strings.ContainsAny(worded, " \"'`") {
		return text(c.sentence(worded))
	}
	return text(c.computed(worded))
}

// inSecret reports whether path leads among a Secret's values.
func (r *rendering) inSecret(path Path) bool {
	for i, step := range path {
		if step.Key == "stringData" {
			return true
		}
		if step.Key == "data" {
			name, err := locate.Lookup(r.value, path[:i].Key("kind")).String()
			if err != nil || name == "Secret" {
				return true
			}
		}
	}
	return false
}
