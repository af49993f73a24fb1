package migrate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

// option is an expression that may have no value. It always has one where there is no guard.
type option struct {
	guard, value string
	// chain is a struct of one field without its braces, as it may stand after a label.
	chain string
}

func (o option) element() string {
	if o.guard == "" {
		return o.value
	}
	return "if " + o.guard + " != _|_ {" + o.value + "}"
}

func (o option) field(name string) string {
	return option{guard: o.guard, value: cuetext.Label(name) + ": " + cmp.Or(o.chain, o.value)}.element()
}

// write returns JSON-shaped data as CUE. special writes any other value.
func write(value any, special func(any) option) option {
	switch value := value.(type) {
	case nil, bool, int64, float64, string:
		return option{value: cuetext.Data(value)}
	case []any:
		var items []string
		for _, item := range value {
			if o := write(item, special); o.value != "" {
				items = append(items, o.element())
			}
		}
		return option{value: cuetext.List(items)}
	case map[string]any:
		var fields []string
		guarded := false
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if o := write(value[key], special); o.value != "" {
				fields = append(fields, o.field(key))
				guarded = guarded || o.guard != ""
			}
		}
		if len(fields) == 1 && !guarded {
			return option{value: cuetext.Block(fields), chain: fields[0]}
		}
		return option{value: cuetext.Block(fields)}
	}
	return special(value)
}
