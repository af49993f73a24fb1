package patches

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/cuegate/cuegate/internal/renderer/composition/patch"
	"github.com/cuegate/cuegate/internal/scaffold/cuetext"
)

func transformed(v value, t patch.Transform) (value, error) {
	switch t.Type {
	case "map":
		results := slices.Collect(maps.Values(t.Map))
		return v.becomes(commonType(results), cuetext.Data(t.Map)+"["+v.expr+"]"), nil
	case "match":
		return matched(v, t), nil
	case "math":
		return calculated(v, t)
	case "string":
		return stringTransformed(v, t)
	}
	return converted(v, t.Convert.ToType, t.Convert.Format)
}

func commonType(results []any) string {
	if slices.ContainsFunc(results, func(result any) bool { return typeOf(result) != typeOf(results[0]) }) {
		return unknown
	}
	return typeOf(results[0])
}

func matched(v value, t patch.Transform) value {
	var branches []value
	for _, pattern := range t.Match.Patterns {
		branch := constant(pattern.Result)
		if pattern.Type == "regexp" {
			branch.when = v.expr + " =~ " + cuetext.Quote(*pattern.Regexp)
		} else {
			branch.when = v.expr + " == " + cuetext.Quote(*pattern.Literal)
		}
		branches = append(branches, branch)
	}
	fallback := constant(t.Match.FallbackValue)
	if t.Match.FallbackTo == "Input" {
		fallback = value{expr: v.expr, typ: text}
	}
	chosen := first(append(branches, fallback)...)
	return v.becomes(chosen.typ, chosen.expr)
}

func calculated(v value, t patch.Transform) (value, error) {
	switch {
	case t.Math.Type == "Multiply":
		return v.becomes(v.typ, fmt.Sprintf("%s * %d", v.expr, *t.Math.Multiply)), nil
	case v.typ == number:
		return value{}, errors.New("it clamps a fraction by its whole part")
	case t.Math.Type == "ClampMin":
		return v.becomes(v.typ, fmt.Sprintf("list.Max([%s, %d])", v.expr, *t.Math.ClampMin)), nil
	}
	return v.becomes(v.typ, fmt.Sprintf("list.Min([%s, %d])", v.expr, *t.Math.ClampMax)), nil
}

// conversions has the CUE for a convert transform, by the types that it is from and to, and its format.
var conversions = map[[3]string]string{
	{text, integer}: "strconv.Atoi(%s)", {text, number}: "strconv.ParseFloat(%s, 64)", {text, boolean}: "strconv.ParseBool(%s)",
	{text, object, "json"}: "json.Unmarshal(%s)", {text, array, "json"}: "json.Unmarshal(%s)",
	{integer, text}: `"\(%s)"`, {integer, number}: "%s", {integer, boolean}: "%s == 1",
	{number, text}: `"\(%s)"`, {number, integer}: "math.Trunc(%s)", {number, boolean}: "%s == 1",
	{boolean, text}: `"\(%s)"`, {boolean, integer}: "[if %s {1}, 0][0]", {boolean, number}: "[if %s {1}, 0][0]",
	// These work for a string and for a number.
	{unknown, text}: `"\(%s)"`, {unknown, integer}: `strconv.Atoi("\(%s)")`, {unknown, number}: `strconv.ParseFloat("\(%s)", 64)`,
	{unknown, boolean}:        `strconv.ParseBool("\(%s)")`,
	{unknown, object, "json"}: "json.Unmarshal(%s)", {unknown, array, "json"}: "json.Unmarshal(%s)",
}

var convertTypes = map[string]string{
	"string": text, "int": integer, "int64": integer, "float64": number, "bool": boolean, "object": object, "array": array,
}

func converted(v value, toType, format string) (value, error) {
	to := convertTypes[toType]
	if format == "none" {
		format = ""
	}
	if v.typ == to {
		return v, nil
	}
	conversion, ok := conversions[[3]string{v.typ, to, format}]
	if !ok {
		return value{}, fmt.Errorf("CUE has no such conversion to %s", toType)
	}
	return v.becomes(to, fmt.Sprintf(conversion, v.expr)), nil
}

// textConversions has the CUE for the conversions of a string transform.
var textConversions = map[string]string{
	"ToUpper": "strings.ToUpper(%s)", "ToLower": "strings.ToLower(%s)",
	"ToBase64": "base64.Encode(null, %s)", "FromBase64": `"\(base64.Decode(null, %s))"`,
	"ToSha1": "hex.Encode(sha1.Sum(%s))", "ToSha256": "hex.Encode(sha256.Sum256(%s))", "ToSha512": "hex.Encode(sha512.Sum512(%s))",
}

func stringTransformed(v value, t patch.Transform) (value, error) {
	s := t.String
	switch {
	case s.Type == "Format":
		return formatted(*s.Format, v)
	case s.Type == "Convert" && *s.Convert == "ToJson":
		return v.becomes(text, cuetext.Call("json.Marshal", v.expr)), nil
	case s.Type == "Join" && len(s.Join.Separator) > 1:
		return value{}, errors.New("the function leaves a part of a long separator behind the last item")
	case s.Type == "Join":
		return v.becomes(text, fmt.Sprintf(`strings.Join([for item in %s {"\(item)"}], %s)`, v.expr, cuetext.Quote(s.Join.Separator))), nil
	}
	printed, err := formatted("%v", v)
	if err != nil {
		return value{}, err
	}
	switch s.Type {
	case "TrimPrefix", "TrimSuffix":
		return v.becomes(text, cuetext.Call("strings."+s.Type, printed.expr, cuetext.Quote(*s.Trim))), nil
	case "Replace":
		return v.becomes(text, cuetext.Call("strings.Replace", printed.expr, cuetext.Quote(s.Replace.Search), cuetext.Quote(s.Replace.Replace), "-1")), nil
	case "Regexp":
		return v.becomes(text, cuetext.Call("regexp.FindSubmatch", cuetext.Quote(s.Regexp.Match), printed.expr)+"["+strconv.Itoa(s.Regexp.Group)+"]"), nil
	}
	conversion, ok := textConversions[*s.Convert]
	if !ok {
		return value{}, fmt.Errorf("CUE has nothing like %s", *s.Convert)
	}
	return v.becomes(text, fmt.Sprintf(conversion, printed.expr)), nil
}
