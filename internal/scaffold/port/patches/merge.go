package patches

import (
	"errors"
	"fmt"

	xpfieldpath "github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

// writing returns the update of a patch that has a value. options is nil where it replaces what is there.
func writing(v value, options *xpfieldpath.MergeOptions) update {
	return func(old *node) (value, error) {
		if old == nil {
			return v, nil
		}
		was := old.value()
		if options == nil {
			return first(v, was), nil
		}
		both, err := merged(was, v, options)
		if err != nil {
			return value{}, err
		}
		both.when = allOf(was.when, v.when)
		switch both.when {
		case v.when:
			return first(both, was), nil
		case was.when:
			return first(both, v), nil
		}
		return first(both, v, was), nil
	}
}

// merged returns what comes of two values that are both there.
func merged(was, v value, options *xpfieldpath.MergeOptions) (value, error) {
	keeps := options.KeepMapValues != nil && *options.KeepMapValues
	appends := options.AppendSlice != nil && *options.AppendSlice
	switch {
	case v.typ == array && was.typ == array && appends:
		return value{typ: array, expr: fmt.Sprintf("list.Concat([%s, [for item in %s if !list.Contains(%[1]s, item) {item}]])", was.expr, v.expr)}, nil
	case v.flat && was.mayBeMap() || was.flat && v.mayBeMap():
		// With scalars on one side, no entry is merged any deeper.
		winner, loser := v, was
		if keeps {
			winner, loser = was, v
		}
		return value{typ: object, flat: v.flat && was.flat, expr: fmt.Sprintf(
			"{\nlet Winner = %s\nfor k, v in Winner {(k): v}\nfor k, v in %s if Winner[k] == _|_ {(k): v}\n}", winner.expr, loser.expr)}, nil
	case !keeps && v.typ != object && v.typ != unknown && v.typ != array:
		return v, nil
	}
	return value{}, errors.New("it merges values that are neither lists to append nor maps of scalars")
}
