package pipelines

import "fmt"

// source is a field that a patch can read, and the transforms that suit it.
type source struct {
	path       string
	transforms []string
}

var (
	forAnything = lines(`
{type: string, string: {type: Format, fmt: "<%v>"}}
{type: string, string: {type: Format, fmt: "%s/%d"}}
{type: string, string: {type: Convert, convert: ToUpper}}
{type: string, string: {type: Convert, convert: ToLower}}
{type: string, string: {type: Convert, convert: ToJson}}
{type: string, string: {type: Convert, convert: ToBase64}}
{type: string, string: {type: Convert, convert: ToBase64}}, {type: string, string: {type: Convert, convert: FromBase64}}
{type: string, string: {type: Convert, convert: ToSha1}}
{type: string, string: {type: Convert, convert: ToSha256}}
{type: string, string: {type: Convert, convert: ToSha512}}
{type: string, string: {type: Convert, convert: ToAdler32}}
{type: string, string: {type: TrimPrefix, trim: a}}
{type: string, string: {type: TrimSuffix, trim: "0"}}
{type: string, string: {type: Replace, replace: {search: a, replace: "--"}}}
{type: string, string: {type: Regexp, regexp: {match: "^(.?)(.*)$", group: 2}}}
`)
	forText = lines(`
{type: match, match: {patterns: [{type: literal, literal: small, result: 1}, {type: regexp, regexp: "^[a-l]", result: {a: [b]}}]}}
{type: match, match: {patterns: [{type: literal, literal: abc, result: found}], fallbackValue: 1000000}}, {type: string, string: {type: Format, fmt: "%v"}}
{type: match, match: {patterns: [{type: regexp, regexp: "e$", result: false}], fallbackTo: Input}}
`)
	forTier = lines(`
{type: map, map: {small: 1, large: {cores: 8}, other: [a]}}
{type: map, map: {small: 10, large: 20}}, {type: math, math: {type: Multiply, multiply: 3}}
`)
	forDigits = lines(`
{type: convert, convert: {toType: int}}
{type: convert, convert: {toType: float64}}
{type: convert, convert: {toType: float64, format: quantity}}
{type: match, match: {patterns: [{type: literal, literal: "42", result: "T"}], fallbackValue: "0"}}, {type: convert, convert: {toType: bool}}
`)
	forNumbers = lines(`
{type: math, math: {type: Multiply, multiply: 1024}}
{type: math, math: {type: ClampMin, clampMin: 2}}, {type: string, string: {type: Format, fmt: "%d"}}
{type: math, math: {type: ClampMax, clampMax: 2}}
{type: convert, convert: {toType: string}}
{type: convert, convert: {toType: bool}}
{type: convert, convert: {toType: int64}}, {type: string, string: {type: Format, fmt: "%dGi"}}
{type: convert, convert: {toType: int64}}, {type: convert, convert: {toType: float64}}
{type: string, string: {type: Format, fmt: "%v"}}
`)
	forFlags = lines(`
{type: convert, convert: {toType: string}}
{type: convert, convert: {toType: int64}}
{type: convert, convert: {toType: float64}}
`)
	forLists = lines(`
{type: string, string: {type: Join, join: {separator: ","}}}
{type: string, string: {type: Join, join: {separator: ", "}}}
`)
	forJSON = lines(`
{type: convert, convert: {toType: object, format: json}}
{type: convert, convert: {toType: array, format: json}}
`)

	compositeSources = []source{
		{"spec.text", forText}, {"spec.tier", forTier}, {"spec.digits", forDigits}, {"spec.count", forNumbers}, {"spec.ratio", forNumbers},
		{"spec.flag", forFlags}, {"spec.list", forLists}, {"spec.json", forJSON}, {"spec.tags", nil}, {"spec.tags", nil}, {"spec.items", nil},
		{"spec.items[0].port", forNumbers}, {"spec.absent", nil}, {"metadata.annotations[example.org/note]", forText}, {"metadata.uid", nil}, {"status.id", nil},
	}
	composedSources    = []source{{"status.id", forText}, {"status.port", forNumbers}, {"status.up", forFlags}, {"status.tags", nil}, {"metadata.name", nil}}
	environmentFields  = []source{{"region", forText}, {"limit", forNumbers}, {"nested", nil}, {"written", nil}, {"kind", nil}}
	composedTargets    = []string{"spec.a", "spec.b", "spec.c.deep[1].er", "spec.tags", "spec.tags", "spec.list", "spec.items[*].each", "spec.more[example.org/key]"}
	compositeTargets   = []string{"status.a", "status.nested.b", "status.tags", "spec.ignored"}
	environmentTargets = []string{"written", "region", "more.deep"}

	policies = lines(`
{fromFieldPath: Required}
{fromFieldPath: Optional, toFieldPath: Replace}
{toFieldPath: MergeObjects}
{toFieldPath: MergeObjectsAppendArrays}
{toFieldPath: ForceMergeObjects}
{toFieldPath: ForceMergeObjectsAppendArrays}
{toFieldPath: MergeObject}
{toFieldPath: AppendArray}
`)
	readinessChecks = parse(`
- {type: None}
- {type: NonEmpty, fieldPath: status.id}
- {type: MatchString, fieldPath: status.id, matchString: abc}
- {type: MatchString, fieldPath: status.port, matchString: "1"}
- {type: MatchInteger, fieldPath: status.port, matchInteger: 1}
- {type: MatchTrue, fieldPath: status.up}
- {type: MatchFalse, fieldPath: status.up}
- {type: MatchCondition, matchCondition: {type: Synced, status: "True"}}
- {type: MatchCondition, matchCondition: {type: Synced, status: Unknown}}
`).([]any)
	connectionDetails = parse(`
- {name: fixed, type: FromValue, value: text}
- {name: password, type: FromConnectionSecretKey, fromConnectionSecretKey: password}
- {name: id, type: FromFieldPath, fromFieldPath: status.id}
- {name: port, type: FromFieldPath, fromFieldPath: status.port}
`).([]any)
	// invalidPatches make the function refuse its input.
	invalidPatches = parse(`
- {toFieldPath: spec.a}
- {type: Sideways, fromFieldPath: spec.text}
- {type: PatchSet, patchSetName: absent}
- {fromFieldPath: spec.text, misspelt: true}
- {fromFieldPath: spec.text, transforms: [{type: string, string: {fmt: "%s"}}]}
- {fromFieldPath: spec.count, transforms: [{type: math, math: {multiply: 2}}]}
- {fromFieldPath: spec.tags, policy: {mergeOptions: {keepMapValues: true}}}
`).([]any)
)

// route is a type of patch, with what it reads and writes.
type route struct {
	plain, combining string
	sources          []source
	targets          []string
}

var (
	fromComposite  = route{"FromCompositeFieldPath", "CombineFromComposite", compositeSources, composedTargets}
	resourceRoutes = []route{
		fromComposite, fromComposite, fromComposite,
		{"ToCompositeFieldPath", "CombineToComposite", composedSources, compositeTargets},
		{"FromEnvironmentFieldPath", "CombineFromEnvironment", environmentFields, composedTargets},
		{"ToEnvironmentFieldPath", "CombineToEnvironment", composedSources, environmentTargets},
	}
	environmentRoutes = []route{
		{"FromCompositeFieldPath", "CombineFromComposite", compositeSources, environmentTargets},
		{"ToEnvironmentFieldPath", "CombineFromComposite", compositeSources, environmentTargets},
		{"ToCompositeFieldPath", "CombineToComposite", environmentFields, compositeTargets},
		{"FromEnvironmentFieldPath", "CombineToComposite", environmentFields, compositeTargets},
	}
)

func (g generator) patch(kind route) any {
	if g.oneIn(400) {
		return pick(g, invalidPatches...)
	}
	from := pick(g, kind.sources...)
	patch := object{"type": kind.plain, "fromFieldPath": from.path, "toFieldPath": pick(g, kind.targets...)}
	if g.oneIn(6) {
		variables := fmt.Sprintf(`[{fromFieldPath: %q}, {fromFieldPath: %q}]`, from.path, pick(g, kind.sources...).path)
		patch["combine"] = parse(`{strategy: string, string: {fmt: "%v:%s"}, variables: ` + variables + `}`)
		patch["type"] = kind.combining
		delete(patch, "fromFieldPath")
		from.transforms = forText
	}
	switch {
	case g.oneIn(60):
		patch["transforms"] = parse("[" + pick(g, pick(g, forText, forTier, forDigits, forNumbers, forLists)...) + "]")
	case g.oneIn(2) && from.transforms != nil:
		patch["transforms"] = parse("[" + pick(g, from.transforms...) + "]")
	case g.oneIn(3):
		patch["transforms"] = parse("[" + pick(g, forAnything...) + "]")
	}
	if g.oneIn(3) {
		patch["policy"] = parse(pick(g, policies...))
	}
	return patch
}

func (g generator) patches(most int, routes []route) []any {
	patches := []any{}
	for _, kind := range some(g, most, routes) {
		patches = append(patches, g.patch(kind))
	}
	return patches
}

func (g generator) patchStep() object {
	var resources []any
	for range 1 + g.IntN(3) {
		patches := g.patches(6, resourceRoutes)
		if g.oneIn(3) {
			patches = append(patches, object{"type": "PatchSet", "patchSetName": "common"}, object{"fromFieldPath": "spec.text"})
		}
		resource := object{
			"name": pick(g, resourceNames...), "patches": patches,
			"readinessChecks": some(g, 2, readinessChecks), "connectionDetails": some(g, 2, connectionDetails),
		}
		if !g.oneIn(30) {
			resource["base"] = parse(`{apiVersion: example.org/v1, kind: Thing, spec: {tags: {a: base, nested: {list: [2]}}, list: [a, z], items: [{each: 1}, {name: two}]}}`)
		}
		resources = append(resources, resource)
	}
	input := object{
		"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": resources,
		"patchSets":   []any{object{"name": "common", "patches": g.patches(2, resourceRoutes)}},
		"environment": object{"patches": g.patches(2, environmentRoutes)},
	}
	if g.oneIn(4) {
		input["writeConnectionSecretToRef"] = parse(`{name: given, namespace: team, patches: [{fromFieldPath: spec.tier, toFieldPath: name}]}`)
	}
	return stepOf(patching, input)
}
