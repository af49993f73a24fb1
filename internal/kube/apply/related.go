package apply

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
)

var (
	words = regexp.MustCompile("`?[A-Za-z][A-Za-z0-9]+`?")
	// aboutForm is a text whose words only happen to be the names of fields.
	aboutForm = regexp.MustCompile(`^(name part|prefix part|must be a valid|must be either|must be '\w+' or)`)
	// oneOfMany is how validators say that a struct has too many of its alternatives.
	oneOfMany = regexp.MustCompile(`more than (1|one)|(only|exactly) one|multiple`)
)

const selectorMisses = "`selector` does not match template `labels`"

// withRelated adds the fields that a problem's text says it clashes with. If the problem's own
// field is only a default, or is the struct that holds them, one of them takes its place.
func withRelated(p Problem, written Object, err field.Error) Problem {
	if len(p.Path) == 0 {
		return p
	}
	if p.Class == DuplicateKey {
		p.Also = twin(p.Path, written)
		return p
	}
	if err.Type == field.ErrorTypeNotSupported || p.Class == WrongType || aboutForm.MatchString(err.Detail) {
		return p
	}
	if strings.Contains(err.Detail, selectorMisses) {
		return selectorMismatch(p, written)
	}
	value, present := p.Path.Get(written)
	if inside := clashing(p.Path, written, err); len(inside) > 1 && p.Class != Missing {
		p.Path, p.Also = inside[len(inside)-1], inside[:len(inside)-1]
		return p
	} else if len(inside) == 1 {
		p.Also = inside
	}
	parent := p.Path[:len(p.Path)-1]
	for len(parent) > 0 && (p.Path[len(parent)].IsIndex || !isWritten(parent, written)) {
		parent = parent[:len(parent)-1]
	}
	p.Also = append(p.Also, mentioned(parent, written, err.Detail, p.Path)...)
	p.Also = append(p.Also, cousins(p.Path, written, err.Detail)...)
	if isStruct("", value) && len(p.Also) == 0 && err.Type == field.ErrorTypeForbidden && oneOfMany.MatchString(err.Detail) {
		p.Also = slices.DeleteFunc(siblings(parent, written, isStruct), p.Path.HasPrefix)
	}
	if !present && p.Class != Missing && len(p.Also) > 0 {
		p.Message = p.Path[len(parent):].String() + ": " + p.Message
		p.Path, p.Also = p.Also[0], p.Also[1:]
	}
	return p
}

func isStruct(_ string, value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

// clashing returns the fields inside a struct that an error about the struct is about.
func clashing(at fieldpath.Path, written Object, err field.Error) []fieldpath.Path {
	found := mentioned(at, written, err.Detail, nil)
	switch {
	case len(found) > 1:
	case strings.Contains(err.Detail, "more than one field"), strings.Contains(err.Detail, "type per source"):
		return siblings(at, written, isStruct)
	case strings.Contains(err.Detail, "port name & port number"):
		return siblings(at.Key("service", "port"), written, func(string, any) bool { return true })
	}
	return found
}

// mentioned returns the fields of a struct that a text names, by key or by a value such as
// LoadBalancer. A key that is also an everyday word counts only in backquotes or as the subject.
func mentioned(at fieldpath.Path, written Object, text string, except fieldpath.Path) []fieldpath.Path {
	if len(at) == 0 {
		return nil
	}
	said := words.FindAllString(text, -1)
	return siblings(at, written, func(key string, value any) bool {
		if except.HasPrefix(at.Key(key)) {
			return false
		}
		for i, word := range said {
			bare := strings.Trim(word, "`")
			distinct := bare != strings.ToLower(bare)
			paired := i+1 < len(said) && isJoin(said[i+1]) || i > 0 && isJoin(said[i-1])
			readsAsName := distinct || bare != word || i == 0 || paired
			if readsAsName && strings.EqualFold(bare, key) || distinct && value == bare {
				return true
			}
		}
		return false
	})
}

// cousins returns the same key in the neighbouring maps that a text names: limits.cpu for requests.cpu.
func cousins(at fieldpath.Path, written Object, text string) []fieldpath.Path {
	n := len(at) - 2
	if n < 1 || at[n].IsIndex || at[n+1].IsIndex {
		return nil
	}
	said := words.FindAllString(text, -1)
	found := siblings(at[:n], written, func(key string, value any) bool {
		_, holds := at[n+1:].Get(value)
		return holds && key != at[n].Key && (slices.Contains(said, key) || slices.Contains(said, strings.TrimSuffix(key, "s")))
	})
	for i := range found {
		found[i] = found[i].Join(at[n+1:])
	}
	return found
}

func isJoin(word string) bool { return word == "and" || word == "or" || word == "both" }

func siblings(at fieldpath.Path, written Object, keep func(key string, value any) bool) []fieldpath.Path {
	value, _ := at.Get(written)
	fields, _ := value.(map[string]any)
	var found []fieldpath.Path
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if keep(key, fields[key]) {
			found = append(found, at.Key(key))
		}
	}
	return found
}

// twin returns the same place in the first other item of the nearest list that has the same value there.
func twin(at fieldpath.Path, written Object) []fieldpath.Path {
	value, _ := at.Get(written)
	for n := len(at) - 1; n >= 0 && value != nil; n-- {
		for i := 0; at[n].IsIndex && i < at[n].Index; i++ {
			other := at[:n].Index(i).Join(at[n+1:])
			if earlier, _ := other.Get(written); reflect.DeepEqual(earlier, value) {
				return []fieldpath.Path{other}
			}
		}
	}
	return nil
}

// selectorMismatch points at the first label that a selector asks for in vain.
func selectorMismatch(p Problem, written Object) Problem {
	n := slices.Index(p.Path, fieldpath.Step{Key: "template"})
	if n < 0 {
		return p
	}
	labels, selector := p.Path[:n].Key("template", "metadata", "labels"), p.Path[:n].Key("selector")
	if isWritten(selector.Key("matchLabels"), written) {
		selector = selector.Key("matchLabels")
	}
	p.Path, p.Also = labels, nil
	if isWritten(selector, written) {
		p.Also = []fieldpath.Path{selector}
	}
	unmet := siblings(selector, written, func(key string, wanted any) bool {
		got, _ := labels.Key(key).Get(written)
		return isScalar(wanted) && got != wanted
	})
	if len(unmet) > 0 {
		p.Path = labels.Join(unmet[0][len(selector):])
		p.Also = unmet[:1]
	}
	return p
}
