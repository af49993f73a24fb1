package schematest

// Case is a field x of #Spec that must carry over exactly, with JSON values to try for it.
// The value Absent leaves the field out.
type Case struct {
	Name, Field, Definitions string
	Admitted, Refused        []string
}

// Absent stands for a field that is left out.
const Absent = ""

// Spec returns the spec in which x has the value.
func Spec(value string) string {
	if value == Absent {
		return "{}"
	}
	return `{"x": ` + value + `}`
}

func of(values ...string) []string { return values }

const port = "#Port: int & >=1 & <=65535"

// Cases covers each CUE feature that a schema can express.
var Cases = []Case{
	{"patterns", `x: =~"^a" & =~"z$" & !~"bad"`, "", of(`"az"`), of(`"a"`, `"z"`, `"abadz"`, `1`, Absent)},
	{"runes", `x: strings.MinRunes(2) & strings.MaxRunes(3)`, "", of(`"éé"`, `"ééé"`), of(`"é"`, `"abcd"`)},
	{"not empty", `x: string & !=""`, "", of(`"a"`), of(`""`)},
	{"not equal", `x: !="a" & !="b"`, "", of(`""`, `"c"`), of(`"a"`, `"b"`, `1`)},
	{"string order", `x: >="b.b" & <"d"`, "", of(`"b.b"`, `"b.c"`, `"bz"`, `"cé"`), of(`""`, `"b"`, `"b.a"`, `"b-b"`, `"d"`, `"é"`)},
	{"string order, strict", `x: >"b" & <="d"`, "", of(`"b\n"`, `"d"`), of(`"b"`, `"da"`)},
	{"affixes", `x: strings.HasPrefix("a.") & strings.HasSuffix("$") & strings.Contains("+")`, "", of(`"a.+$"`), of(`"ab+$"`, `"a.+"`, `"a.$"`)},
	{"any letter of", `x: strings.ContainsAny("a-c^")`, "", of(`"-"`, `"x^"`), of(`"b"`)},
	{"IPv4", `x: net.IPv4`, "", of(`"10.0.0.255"`), of(`"10.0.0.256"`, `"010.0.0.1"`, `"::ffff:1.2.3.4"`, `"1.2.3"`)},
	{"IPv6", `x: net.IPv6`, "", of(`"::"`, `"fe80::1%eth0"`, `"::ffff:1.2.3.4"`, `"1:2:3:4:5:6:7::"`), of(`"1.2.3.4"`, `"1::2::3"`, `"1:2:3:4:5:6:7:8::"`, `"12345::"`)},
	{"IP", `x: string & net.IP`, "", of(`"1.2.3.4"`, `"2001:db8::1"`), of(`"host"`, `"1.2.3.4%eth0"`)},
	{"CIDR", `x: net.IPCIDR`, "", of(`"10.0.0.5/8"`, `"::/0"`, `"::1/128"`), of(`"10.0.0.0"`, `"10.0.0.0/33"`, `"10.0.0.0/08"`, `"fe80::%e/64"`)},
	{"time", `x: time.Time`, "", of(`"2024-02-29T10:00:00Z"`, `"2024-02-29T10:00:00.5+01:00"`), of(`"2023-02-29T10:00:00Z"`, `"2024-02-29t10:00:00z"`, `"2024-02-29"`)},
	{"date", `x: time.Format("2006-01-02")`, "", of(`"2024-02-29"`), of(`"2023-02-29"`, `"2024-2-9"`)},
	{"multiple", `x: int & math.MultipleOf(5)`, "", of(`0`, `-10`), of(`7`)},
	{"bounds", `x: >0 & <=1.5`, "", of(`0.1`, `1`, `1.5`), of(`0`, `2`, `"1"`)},
	{"fractional bounds on an int", `x: int & >0.5 & <2.5`, "", of(`1`, `2`, `2.0`), of(`0`, `3`, `1.5`)},
	{"int32", `x: int32`, "", of(`2147483647`), of(`2147483648`)},
	{"int64", `x: int64`, "", of(`-9007199254740992`, `1`), of(`1.5`)},
	{"uint64", `x: uint64`, "", of(`0`), of(`-1`)},
	{"enum", `x: *"a" | "b"`, "", of(`"b"`, Absent), of(`"c"`)},
	{"enum of numbers", `x: 1 | 2.5`, "", of(`1`, `2.5`), of(`1.5`, `2`)},
	{"enum from a list", `x: or(_sizes)`, `_sizes: ["s", "m"]`, of(`"m"`), of(`"l"`, Absent)},
	{"enum from keys", `x: or([for k, _ in _plans {k}])`, `_plans: {s: 1, m: 2}`, of(`"m"`), of(`"l"`)},
	{"narrowed enum", `x: #Size & !="l"`, `#Size: *"s" | "m" | "l"`, of(`"m"`, Absent), of(`"l"`)},
	{"constant", `x: "only"`, "", of(`"only"`, Absent), of(`"other"`)},
	{"bool", `x: *false | true`, "", of(`true`, Absent), of(`"true"`)},
	{"number", `x: *0.5 | number & >=0`, "", of(`1`, `1.0`, Absent), of(`-1`)},
	{"int or float", `x: int | float`, "", of(`1`, `1.5`), of(`"1"`)},
	{"default outside the bounds", `x: *0 | int & >=5`, "", of(`0`, `5`, Absent), of(`1`)},
	{"validator with a default", `x: strings.MaxRunes(1) | *","`, "", of(`";"`, Absent), of(`"ab"`)},
	{"same-type union", `x: "auto" | =~"^[0-9]+$"`, "", of(`"auto"`, `"12"`), of(`"1a"`)},
	{"ranges", `x: int & (<0 | >10)`, "", of(`-1`, `11`), of(`5`)},
	{"most items", `x: [...int] & list.MaxItems(1)`, "", of(`[1]`, Absent), of(`[1, 2]`, `["a"]`)},
	{"least items", `x: [...int] & list.MinItems(1)`, "", of(`[1]`), of(`[]`, Absent)},
	{"head and tail", `x: [string, ...string]`, "", of(`["a"]`, `["a", "b"]`), of(`[]`, `[1]`, Absent)},
	{"fixed length", `x: [int, int]`, "", of(`[1, 2]`), of(`[1]`, `[1, 2, 3]`)},
	{"unique", `x: [...string] & list.UniqueItems()`, "", of(`["a", "b"]`, Absent), of(`["a", "a"]`)},
	{"unique structs", `x?: list.UniqueItems & [...{a: int}]`, "", of(`[{"a": 1}, {"a": 2}]`), of(`[{"a": 1}, {"a": 1}]`)},
	{"unique structs with optional fields", `x: [...{a: string, b?: [...int]}] & list.UniqueItems()`, "", of(`[{"a": ""}, {"a": "", "b": []}]`), of(`[{"a": ""}, {"a": ""}]`)},
	{"unique lists", `x?: list.UniqueItems() & [...[...int] & list.MaxItems(3)]`, "", of(`[[1], [1, 1]]`), of(`[[1], [1]]`)},
	{"contains", `x?: [...string] & list.Contains("a")`, "", of(`["b", "a"]`), of(`["b"]`, `[]`)},
	{"list with a default", `x: *["a"] | [...("a" | "b")]`, "", of(`[]`, `["b"]`, Absent), of(`["c"]`)},
	{"empty or long", `x: *[] | [int, int, ...int]`, "", of(`[]`, `[1, 2]`, Absent), of(`[1]`)},
	{"fixed lists", `x: *["a"] | ["a", "b"]`, "", of(`["a", "b"]`, Absent), of(`["b"]`, `[]`)},
	{"two item constraints", `x: [...string] & [...=~"^a"]`, "", of(`["a"]`), of(`["b"]`)},
	{"required list", `x!: [...string]`, "", of(`[]`), of(Absent)},
	{"open list", `x: [...]`, "", of(`[1, "a", {"b": null}, null]`, Absent), of(`{}`)},
	{"any", `x: _`, "", of(`1`, `{"a": {"b": [1]}}`, `null`), of(Absent)},
	{"any but null", `x: !=null`, "", of(`1`, `{"a": 1}`), of(Absent)},
	{"open struct", `x?: {a?: int, ...}`, "", of(`{"b": {"c": 1}}`), of(`{"a": "1"}`, `1`)},
	{"closed again", `x: #A & {...}`, `#A: {a?: int}`, of(`{"a": 1}`), of(`{"b": 1}`)},
	{"opened by embedding", `x: {#A, ...}`, `#A: {a?: int}`, of(`{"b": 1}`), of(`{"a": "1"}`)},
	{"close", `x: close({a: *1 | int})`, "", of(Absent), of(`{"b": 1}`)},
	{"empty struct", `x: {}`, "", of(`{}`, Absent), of(`{"b": 1}`)},
	{"map", `x: {[string]: int} & struct.MaxFields(1)`, "", of(`{"a": 1}`, Absent), of(`{"a": "1"}`, `{"a": 1, "b": 1}`)},
	{"map, not empty", `x: {[string]: int} & struct.MinFields(1)`, "", of(`{"a": 1}`), of(`{}`, Absent)},
	{"map of anything", `x: [string]: _`, "", of(`{"a": {"b": 1}}`), of(`[]`)},
	{"map of structs", `x: [string]: {w: *1 | int}`, "", of(`{"a": {}}`), of(`{"a": {"v": 1}}`)},
	{"map with a default", `x: *{a: "b"} | {[string]: string}`, "", of(`{"c": "d"}`, Absent), of(`{"a": 1}`)},
	{"key pattern", `x: [=~"^[A-Z_]\\w*$"]: string`, "", of(`{"A_1": ""}`, Absent), of(`{"a": ""}`, `{"A": 1}`)},
	{"long key pattern", `x: [=~"^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$"]: string`, "",
		of(`{"a.b/c": ""}`), of(`{"a/b/c": ""}`)},
	{"key type", `x: [#Key]: int`, `#Key: =~"^a" & strings.MaxRunes(2) & !="ab"`, of(`{"aa": 1}`), of(`{"aaa": 1}`, `{"ab": 1}`, `{"b": 1}`)},
	{"key enum", `x: ["cpu" | "memory"]: string`, "", of(`{"cpu": "1"}`), of(`{"gpu": "1"}`)},
	{"two key patterns", `x: {[=~"^a"]: int, [=~"^b"]: int}`, "", of(`{"a": 1, "b": 1}`), of(`{"c": 1}`)},
	{"forbidden keys", `x: {[string]: int, [=~"^k8s"]: _|_}`, "", of(`{"a": 1}`), of(`{"k8s": 1}`)},
	{"key pattern in a list", `x: [#M, #M]`, `#M: [=~"^a"]: int`, of(`[{"a": 1}, {}]`), of(`[{"b": 1}, {}]`)},
	{"nullable", `x: null | int`, "", of(`null`, `1`), of(Absent, `"a"`)},
	{"null by default", `x: *null | string`, "", of(`null`, `"a"`, Absent), of(`1`)},
	{"null in an enum", `x: null | "a" | "b"`, "", of(`null`, `"a"`), of(`"c"`, Absent)},
	{"nullable struct", `x: *null | {a: *1 | int}`, "", of(`null`, `{}`, Absent), of(`{"b": 1}`)},
	{"nullable with a default", `x: *"a" | string | null`, "", of(`null`, Absent), of(`1`)},
	{"nested defaults", `x: {a: *1 | int, b: {c: *"d" | string}, l: [...int]}`, "", of(`{"b": {}}`, Absent), of(`{"a": "1"}`)},
	{"struct that needs a field", `x: {a: *1 | int, b: int}`, "", of(`{"b": 1}`), of(`{}`, Absent)},
	{"struct with a default", `x: *{a: 1} | {a: int, b?: int}`, "", of(`{"a": 2}`, Absent), of(`{"c": 1}`)},
	{"optional struct", `x?: {a: *1 | int}`, "", of(`{}`, Absent), of(`[]`)},
	{"required with a default", `x!: *1 | int`, "", of(`2`), of(Absent)},
	{"optional with a default", `x?: *1 | int`, "", of(`2`, Absent), of(`"a"`)},
	{"forbidden field", `x?: _|_`, "", of(Absent), of(`1`)},
	{"default on a shared type", `x: *80 | #Port`, port, of(`443`, Absent), of(`0`)},
	{"narrowed shared type", `x: #Port & <100`, port, of(`99`), of(`100`, `0`)},
	{"embedded definition", `x: {#A, b: *2 | int}`, `#A: {a: *1 | int}`, of(`{"a": 3}`, Absent), of(`{"c": 1}`)},
	{"only an embedding", `x: {#A}`, `#A: {a: *1 | int}`, of(Absent), of(`{"c": 1}`)},
	{"embedded scalar", `x: {#Port}`, port, of(`1`), of(`0`)},
	{"scalar in braces", `x: {int, >3}`, "", of(`4`), of(`3`)},
	{"let", `let L = =~"^a", x: L`, "", of(`"a"`), of(`"b"`)},
	{"hidden constant", `_max: 5, x: int & <=_max`, "", of(`5`), of(`6`)},
	{"hidden helper", `x: int, _double: x * 2`, "", of(`5`), of(`"a"`)},
	{"definition with a parameter", `x: #Sized & {_max: 3}`, `#Sized: {_max: int, n: int & <=_max}`, of(`{"n": 3}`), of(`{"n": 4}`)},
	{"definition as a function", `x: (#Upto & {n: 3}).out`, `#Upto: {n: int, out: int & <=n}`, of(`3`), of(`4`)},
	{"field of another definition", `x: #Types.port`, `#Types: {most: 9, port: int & <=most}`, of(`9`), of(`10`)},
	{"generated fields", `x: {for k in ["a", "b"] {(k): *1 | int}}`, "", of(`{"b": 2}`, Absent), of(`{"c": 1}`)},
	{"condition on a constant", `x: {if _on {a: int}}`, `_on: true`, of(`{"a": 1}`), of(`{}`)},
	{"one definition at two levels", `x: #Box & {v: #Box & {v: int}}`, `#Box: {v: _}`, of(`{"v": {"v": 1}}`), of(`{"v": {"v": "a"}}`)},
	{"unused definitions", `x: int`, `#Name: {in: string, out: "\(in)-x"}, #U: int | string`, of(`1`), of(`"a"`)},
	{"exactly one field", `x: {a?: int, b?: int, c: *1 | int} & matchN(1, [{a!: _}, {b!: _}])`, "", of(`{"a": 1}`, `{"b": 1}`), of(`{}`, `{"a": 1, "b": 1}`, Absent)},
	{"exactly one field, embedded", `x: {a?: int, b?: int, matchN(1, [{a!: _}, {b!: _}])}`, "", of(`{"a": 1}`), of(`{}`, `{"a": 1, "b": 1}`)},
	{"at most one field", `x: {a?: int, b?: int} & matchN(<=1, [{a!: _}, {b!: _}])`, "", of(`{"a": 1}`, Absent), of(`{"a": 1, "b": 1}`)},
	{"at least one field", `x: {a?: int, b?: int} & matchN(>0, [{a!: >1}, {b!: _}])`, "", of(`{"a": 2, "b": 1}`), of(`{"a": 1}`)},
	{"two of three", `x: {a?: int, b?: int, c?: int} & matchN(2, [{a!: _}, {b!: _}, {c!: _}])`, "", of(`{"a": 1, "c": 1}`), of(`{"a": 1}`, `{"a": 1, "b": 1, "c": 1}`)},
	{"one of two closed shapes", `x: {a?: int, b?: int} & matchN(1, [#A, #B])`, `#A: {a!: int}, #B: {a?: int, b!: int}`, of(`{"a": 1}`, `{"a": 1, "b": 1}`), of(`{}`)},
	{"bare matchN", `x: matchN(1, [{a!: int}, {b!: =~"^b"}])`, "", of(`{"a": 1}`, `{"b": "b"}`), of(`{}`, `{"b": "c"}`, `{"a": 1, "b": "b"}`)},
	{"matchN on a string", `x: matchN(1, [=~"a", =~"b"])`, "", of(`"a"`), of(`"ab"`, `"c"`)},
	{"none of", `x: string & matchN(0, ["root", =~"^kube-"])`, "", of(`"a"`), of(`"root"`, `"kube-a"`)},
	{"matchIf", `x: {tls: *false | bool, cert?: string} & matchIf({tls!: true}, {cert!: _}, _)`, "", of(`{"tls": true, "cert": ""}`, Absent), of(`{"tls": true}`)},
	{"matchN on all of spec", `x?: int, y?: int, matchN(>=1, [{x!: _}, {y!: _}])`, "", of(`1`), of(Absent)},
	{"field count of all of spec", `x?: int, struct.MinFields(1)`, "", of(`1`), of(Absent)},
	{"int or string", `x: *1 | int & >0 | =~"^[0-9]+%$" @cuegate(intOrString)`, "", of(`2`, `"5%"`, Absent), of(`0`, `"5"`, `true`)},
	{"int or a word", `x: #Count`, `#Count: "auto" | int & !=3 @cuegate(intOrString)`, of(`2`, `"auto"`), of(`3`, `"2"`)},
}
