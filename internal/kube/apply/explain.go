package apply

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var (
	// OpenAPI validation repeats the path in its text, or has it only there.
	inBody     = regexp.MustCompile(`^.*? in body `)
	quotedPath = regexp.MustCompile(`^"([^"]*)" (must .*)`)
	inPath     = regexp.MustCompile(`^Checked value (must be .*) in (\S+)$`)
	ofType     = regexp.MustCompile(`^must be of type ([a-z,]+): "([a-z]+)"$`)

	examples    = regexp.MustCompile(` \((e\.g\. .*)?regex used for validation is .*\)| \(default format\)`)
	warningPath = regexp.MustCompile(`^([a-z][\w.]*(?:\[[^\]]*\][\w.]*)*): (.*)`)
	// Some warnings are sentences, with a field or an annotation as their subject.
	fieldSubject      = regexp.MustCompile(`^(spec\.\w+) is `)
	annotationSubject = regexp.MustCompile(`^annotation "?([^" ]+)"? is `)
)

// maxExplained bounds the errors that are placed in one object, since each takes a search of it.
const maxExplained = 100

// Explain places and words the errors that a validator found in an object.
func (e *Endpoint) Explain(written Object, errs field.ErrorList) []Problem {
	return e.explainAll(written, errs, false)
}

func (e *Endpoint) explainAll(written Object, errs field.ErrorList, isUpdate bool) []Problem {
	var problems, ofDefaults []Problem
	for _, err := range causes(withoutLostMounts(written, errs)) {
		err := clean(*err)
		err.Field = withoutClaimVolumes(written, err.Field)
		p := e.explain(written, err, isUpdate)
		list := &ofDefaults
		if p.Class == Missing || isWritten(p.Path, written) {
			list = &problems
		}
		if e.Place != nil && p.Class == InvalidValue {
			if placed := e.Place(p, written); len(placed.Also) > 0 || len(placed.Path) > len(p.Path) {
				*list = append(*list, placed)
				continue
			}
		}
		*list = append(*list, withRelated(p, written, err))
	}
	// A bad default next to a bad value is a copy of it, as a targetPort is of a port.
	ofDefaults = slices.DeleteFunc(ofDefaults, func(d Problem) bool {
		holder := writtenPart(d.Path, written)
		return len(holder) > 1 && slices.ContainsFunc(problems, func(p Problem) bool { return p.Path.HasPrefix(holder) })
	})
	return tidy(append(problems, ofDefaults...))
}

// causes returns the first errors that do not merely follow from another.
func causes(errs field.ErrorList) field.ErrorList {
	noSelector := slices.ContainsFunc(errs, func(err *field.Error) bool {
		return err.Type == field.ErrorTypeRequired && err.Field == "spec.selector"
	})
	kept := slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool {
		below := func(cause *field.Error) bool { return strings.HasPrefix(cause.Field, err.Field+".") }
		bare := err.Type == field.ErrorTypeInvalid && (err.Detail == "" || err.Detail == "invalid label selector")
		return len(errs) > 1 && strings.HasPrefix(err.Detail, "some validation rules were not checked") ||
			noSelector && strings.Contains(err.Detail, selectorMisses) ||
			bare && slices.ContainsFunc(errs, below)
	})
	if len(kept) <= maxExplained {
		return kept
	}
	// Validators walk maps, and two runs must keep the same errors.
	slices.SortFunc(kept, func(a, b *field.Error) int {
		if a.Field != b.Field {
			return strings.Compare(a.Field, b.Field)
		}
		return cmp.Or(strings.Compare(fmt.Sprint(scalar(a.BadValue)), fmt.Sprint(scalar(b.BadValue))), strings.Compare(a.Detail, b.Detail))
	})
	return kept[:maxExplained]
}

func isWritten(at fieldpath.Path, written Object) bool {
	_, ok := at.Get(written)
	return ok
}

// writtenPart returns the longest start of a path that is written.
func writtenPart(at fieldpath.Path, written Object) fieldpath.Path {
	for !isWritten(at, written) {
		at = at[:len(at)-1]
	}
	return at
}

// clean cuts from an error's text what is no help, and moves a path out of it.
func clean(err field.Error) field.Error {
	if m := quotedPath.FindStringSubmatch(err.Detail); m != nil {
		err.Field = within(err.Field, m[1])
		err.Detail = m[2]
		err.BadValue = nil
	} else if m := inPath.FindStringSubmatch(err.Detail); m != nil {
		err.Field = within(err.Field, m[2])
		err.Detail = m[1]
		err.BadValue = nil
	}
	err.Detail = examples.ReplaceAllString(inBody.ReplaceAllString(err.Detail, ""), "")
	// What follows a line break is a diff or an excerpt.
	err.Detail, _, _ = strings.Cut(err.Detail, "\n")
	return err
}

func (e *Endpoint) explain(written Object, err field.Error, isUpdate bool) Problem {
	bad := scalar(err.BadValue)
	p := Problem{Path: e.locate(written, err.Field, bad), Class: classOf(err), Form: formOf(err.Detail)}
	if at, choice := unsupported(p.Path, written, err); at != nil {
		p.Path, bad = at, choice
	}
	if len(p.Path) == 0 && err.Type == field.ErrorTypeTooLong && written["data"] != nil {
		p.Path = fieldpath.New("data") // A ConfigMap's size is refused with no path.
	}
	value, present := p.Path.Get(written)
	if name := fieldpath.Text(written, "metadata", "name"); name != "" && bad == name && !isScalar(value) && strings.HasSuffix(err.Field, ".labels") {
		// The server copies a Job's name into a label of its pods.
		p.Path = fieldpath.New("metadata", "name")
		value = name
		present = true
		err.Detail += ", as it becomes a label"
	}
	shown := bad
	if isScalar(value) && !same(value, bad) || bad == "" && value != "" {
		shown = nil // Some validators quote another field, and some pass "" for no value.
	}
	if e.isSecretData(p.Path) {
		shown = nil
		if strings.Contains(err.Detail, "invalid character") || strings.HasPrefix(err.Detail, "json:") {
			err.Detail = "must be a JSON object"
		}
	}
	p.Message = word(err, shown, isUpdate)
	if m := ofType.FindStringSubmatch(err.Detail); m != nil {
		p.Class, p.Message = WrongType, "must be of type "+strings.ReplaceAll(m[1], ",", " or ")+", not "+m[2]
		p.Want, p.Got = Type(m[1]), Type(m[2])
		if p.Got == Null {
			p.Message += "; leave the field out instead"
		}
		return p
	}
	if p.Class == Missing && err.Detail == "" && value == int64(0) {
		p.Message = "required, and Kubernetes reads 0 as unset"
	}
	if !present && p.Class == InvalidValue && shown != nil && !reflect.ValueOf(shown).IsZero() {
		p.Message += " (the value is a default)"
	}
	return p
}

var eitherOr = regexp.MustCompile(`^must be '\w+' or '\w+'$`)

// unsupported finds the bad choice where an error about one names the list or union that holds it.
func unsupported(at fieldpath.Path, written Object, err field.Error) (fieldpath.Path, any) {
	if err.Type != field.ErrorTypeNotSupported && !eitherOr.MatchString(err.Detail) {
		return nil, nil
	}
	holder, _ := at.Get(written)
	if choice := fieldpath.Text(holder, "type"); choice != "" {
		return at.Key("type"), choice
	}
	items, _ := holder.([]any)
	for i, item := range items {
		if choice, ok := item.(string); ok && !strings.Contains(err.Detail, strconv.Quote(choice)) {
			return at.Index(i), choice
		}
	}
	return nil, nil
}

// within joins the path that an error carries and the one in its text.
func within(outer, inner string) string {
	if outer == "<nil>" || outer == "" {
		return inner
	}
	return outer + "." + inner
}

func (e *Endpoint) isSecretData(at fieldpath.Path) bool {
	return e.isSecret() && (len(at) == 0 || at[0].Key == "data" || at[0].Key == "stringData")
}

func (e *Endpoint) isSecret() bool { return e.Kind.Group == "" && e.Kind.Kind == "Secret" }

func classOf(err field.Error) Class {
	switch {
	case err.Type == field.ErrorTypeRequired:
		return Missing
	case err.Type == field.ErrorTypeDuplicate:
		return DuplicateKey
	case strings.HasPrefix(err.Detail, "must be of type integer"):
		return WrongType
	}
	return InvalidValue
}

func word(err field.Error, value any, isUpdate bool) string {
	lead := strings.ToLower(err.Type.String())
	switch err.Type {
	case field.ErrorTypeRequired:
		lead = "required"
	case field.ErrorTypeForbidden, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeInternal:
	default:
		if value != nil && isUpdate && err.Type == field.ErrorTypeInvalid {
			lead = "cannot change to " + Quote(value)
		} else if value != nil {
			lead += " " + Quote(value)
		} else if err.Detail != "" && err.Type != field.ErrorTypeNotSupported {
			return clip(err.Detail, 400)
		}
	}
	if err.Detail == "" {
		return lead
	}
	return lead + ": " + clip(err.Detail, 400)
}

// scalar returns a validator's value as JSON holds it, or nil if it is no scalar.
func scalar(value any) any {
	v := reflect.Indirect(reflect.ValueOf(value))
	switch {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return v.Int()
	case v.CanFloat():
		return normalize(v.Float())
	case v.Kind() == reflect.Struct:
		// Quantity and IntOrString are structs that travel as scalars.
		if encoded := normalize(value); isScalar(encoded) {
			return encoded
		}
	}
	return nil
}

func isScalar(value any) bool {
	switch value.(type) {
	case string, bool, int64, float64:
		return true
	}
	return false
}

// Quote returns a value as a message shows it. A long text is cut short.
func Quote(value any) string {
	if text, ok := value.(string); ok {
		return strconv.Quote(clip(text, 80))
	}
	return fmt.Sprint(value)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// explainWarning places a warning, which is text that usually starts with a path.
func (e *Endpoint) explainWarning(written Object, text string) Problem {
	p := Problem{Class: ServerWarning, Message: text}
	text = fieldSubject.ReplaceAllString(text, "$1: is ")
	text = annotationSubject.ReplaceAllString(text, "metadata.annotations[$1]: is ")
	if m := warningPath.FindStringSubmatch(text); m != nil {
		if at := e.locate(written, m[1], nil); len(at) > 0 {
			p.Path, p.Message = at, m[2]
		}
	}
	if e.isSecretData(p.Path) && strings.HasPrefix(text, "tls: ") {
		// Go's parser quotes parts of what it could not read.
		p.Path = e.locate(written, "data[tls.crt]", nil)
		p.Message = "tls.crt and tls.key are not a PEM certificate and its key"
	}
	return p
}

// mergeProblem words an error of the field manager that Shape and Scalars did not foresee.
func (e *Endpoint) mergeProblem(err error) Problem {
	if e.isSecret() {
		return Problem{Class: WrongType, Message: "cannot be decoded as a Secret"}
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	if at := strings.LastIndex(text, "Kind="+e.Kind.Kind); at >= 0 {
		_, text, _ = strings.Cut(text[at:], ": ")
	}
	return Problem{Class: WrongType, Message: "cannot be decoded: " + clip(text, 200)}
}
