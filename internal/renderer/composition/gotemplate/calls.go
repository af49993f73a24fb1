package gotemplate

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// volatileFunctions give another result in each reconcile.
var volatileFunctions = sync.OnceValue(func() template.FuncMap {
	functions := new(executor).randomFunctions()
	maps.Copy(functions, new(executor).keyFunctions())
	functions["now"] = nil
	functions["ago"] = nil
	return functions
})

// call returns what a function's result may be. nodes are the arguments that are written behind its name.
func (w *walker) call(function *parse.IdentifierNode, nodes []parse.Node, arguments []value) value {
	name := function.Ident
	if _, seen := w.calls[name]; !seen {
		w.calls[name] = int(function.Pos)
	}
	if rest, isMust := strings.CutPrefix(name, "must"); isMust && rest != "" {
		name = strings.ToLower(rest[:1]) + rest[1:]
	}
	w.learn(name, arguments)

	if _, volatile := volatileFunctions()[name]; volatile {
		return computedFrom(arguments...).under(refs{refTo(step.VolatilePath...)})
	}
	if len(arguments) == 0 {
		return value{}
	}
	first := arguments[0]
	last := arguments[len(arguments)-1]
	offset := int(function.Pos)
	switch name {
	case "eq", "ne":
		w.compared[offset] = w.compared[offset].join(either(arguments...))
	case "b64enc":
		w.encoded[offset] = w.encoded[offset].join(last)
	case "index", "get":
		return w.index(function, first, arguments[1:])
	case "dig":
		if len(arguments) > 2 {
			found := w.index(function, last, arguments[:len(arguments)-2])
			w.optional = w.optional.with(found.is)
			return found.join(arguments[len(arguments)-2])
		}
	case "hasKey":
		return computedFrom(w.index(function, first, arguments[1:]))
	case "default", "coalesce", "or":
		if name == "default" {
			w.noteDefault(offset, first, last)
		}
		w.optional = w.optional.with(either(arguments...).is)
		return either(arguments...)
	case "ternary":
		return either(arguments[:len(arguments)-1]...).under(last.reads())
	case "deepCopy", "omit", "pick", "rest", "initial", "reverse", "uniq", "compact", "without", "slice":
		return first.under(computedFrom(arguments[1:]...).from)
	case "first", "last":
		return first.get(renderer.Any)
	case "list", "tuple":
		return holding(renderer.Any, either(arguments...))
	case "append", "push", "prepend":
		return first.join(holding(renderer.Any, last))
	case "concat":
		return either(arguments...)
	case "dict":
		return w.noteAnnotations(dictOf(arguments))
	case "set":
		return w.change(nodes, first, w.noteAnnotations(dictOf(arguments[1:])))
	case "merge", "mergeOverwrite":
		return w.change(nodes, first, either(arguments[1:]...))
	case "include":
		return w.include(first, last)
	case "getHostByName":
		return computedFrom(arguments...).under(refs{refTo(step.NetworkPath...)})
	case "setResourceNameAnnotation":
		w.noteName(first)
	case "getResourceCondition":
		return computedFrom(last.get("status").get("conditions"), last.get("resource").get("status").get("conditions"))
	}
	if path := helperPath(name, last.asKey()); path != nil {
		return w.take(function, first, path...).under(computedFrom(arguments[1:]...).from)
	}
	return computedFrom(arguments...)
}

func (w *walker) noteDefault(offset int, fallback, given value) {
	isLiteral := len(fallback.is)+len(fallback.from) == 0 && !fallback.computed
	isNonZero := fallback.isTrue || len(fallback.numbers) == 1 && fallback.numbers[0] != 0
	if isLiteral && isNonZero && !given.computed {
		w.defaults[offset] = w.defaults[offset].with(given.is)
	}
}

// helperPath returns the part of the request that one of the function's own helpers returns, or nil.
func helperPath(helper, name string) []string {
	switch helper {
	case "getCompositeResource":
		return step.CompositePath
	case "getComposedResource":
		return []string{"observed", "resources", name, "resource"}
	case "getComposedConnectionDetails":
		return []string{"observed", "resources", name, "connectionDetails"}
	case "getExtraResources":
		return []string{"requiredResources", name, "items"}
	case "getExtraResourcesFromContext":
		return []string{"context", step.ExtraResourcesKey, name, "items"}
	case "getCredentialData":
		return []string{"credentials", name, "credentialData", "data"}
	}
	return nil
}

func (w *walker) index(at parse.Node, collection value, keys []value) value {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.asKey()
	}
	if len(keys) > 0 {
		known := slices.DeleteFunc(slices.Sorted(maps.Keys(collection.fields)), func(key string) bool { return key == renderer.Any })
		w.hint(keys[0], func(hint *renderer.Hint) {
			hint.Branches = true
			hint.Texts = union(hint.Texts, known)
		})
	}
	return w.take(at, collection, names...).under(computedFrom(keys...).from)
}

func dictOf(pairs []value) value {
	var dict value
	for pair := range slices.Chunk(pairs, 2) {
		dict = dict.join(holding(pair[0].asKey(), pair[len(pair)-1])).under(pair[0].reads())
	}
	return dict
}

// change follows a function that writes into its first argument.
func (w *walker) change(nodes []parse.Node, target, added value) value {
	w.changed = w.changed.with(target.is)
	if len(nodes) > 0 {
		if name, isVariable := nodes[0].(*parse.VariableNode); isVariable {
			nested := added
			for _, key := range slices.Backward(name.Ident[1:]) {
				nested = holding(key, nested)
			}
			w.assign(name.Ident[0], nested)
		}
	}
	return target.join(added)
}

func (w *walker) include(name, dot value) value {
	if name.asKey() != renderer.Any {
		return w.enter(name.asKey(), dot)
	}
	// Any of the named templates may be meant, so none of their lookups is certain.
	dot.computed = true
	printed := computedFrom(name)
	for _, named := range w.templates.Templates() {
		if named.Name() != rootName {
			printed = printed.join(w.enter(named.Name(), dot))
		}
	}
	return printed
}

// learn records what a call tells of the values that are worth trying.
func (w *walker) learn(function string, arguments []value) {
	all := either(arguments...)
	literals := all.join(all.fields[renderer.Any])
	switch function {
	case "eq", "ne", "lt", "le", "gt", "ge", "has", "contains", "hasPrefix", "hasSuffix":
		w.hint(all, func(hint *renderer.Hint) {
			hint.Branches = true
			hint.Texts = union(hint.Texts, literals.texts)
			hint.Numbers = union(hint.Numbers, literals.numbers)
		})
	case "add", "sub", "mul", "div", "mod", "min", "max", "trunc", "substr":
		w.hint(all, func(hint *renderer.Hint) { hint.Numbers = union(hint.Numbers, literals.numbers) })
	case "regexMatch":
		w.hint(all, func(hint *renderer.Hint) {
			hint.Branches = true
			hint.Patterns = union(hint.Patterns, literals.texts)
		})
	case "until", "untilStep", "seq", "repeat", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes":
		w.hint(all, func(hint *renderer.Hint) { hint.Counted = true })
	case "ternary":
		if len(arguments) > 0 {
			w.hint(arguments[len(arguments)-1], func(hint *renderer.Hint) { hint.Branches = true })
		}
	}
}
