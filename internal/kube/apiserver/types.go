package apiserver

import (
	"regexp"

	yaml "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	_ "k8s.io/client-go/applyconfigurations" // links schemaYAML
	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/cuegate/cuegate/internal/data/memo"
)

// client-go's own parser reads the merge schema of every built-in type twice, which was two
// fifths of a whole check. We keep the schema as a table, and parse the types that a kind reaches.
//
//go:generate go run gentypes.go

var (
	parsedTypes memo.Map[string, *parsedType]
	namedType   = regexp.MustCompile(`"namedType":"([^"]+)"`)
)

type parsedType struct {
	definition smdschema.TypeDef
	uses       []string
}

func parseType(name string) *parsedType {
	text := typeText(name)
	parsed := &parsedType{definition: smdschema.TypeDef{Name: name}}
	if text == "" || yaml.Unmarshal([]byte(text), &parsed.definition.Atom) != nil {
		return nil
	}
	for _, m := range namedType.FindAllStringSubmatch(text, -1) {
		parsed.uses = append(parsed.uses, m[1])
	}
	return parsed
}

// typesOf returns a converter for every stable version of a built-in kind.
func typesOf(scheme *runtime.Scheme, kind schema.GroupKind) managedfields.TypeConverter {
	queue := []string{"__untyped_atomic_", "__untyped_deduced_"}
	for _, version := range scheme.VersionsForGroupKind(kind) {
		if name, err := scheme.ToOpenAPIDefinitionName(version.WithKind(kind.Kind)); err == nil {
			queue = append(queue, name)
		}
	}
	parser := &typed.Parser{}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		if parsed := parsedTypes.Get(name, func() *parsedType { return parseType(name) }); parsed != nil {
			parser.Schema.Types = append(parser.Schema.Types, parsed.definition)
			queue = append(queue, parsed.uses...)
		}
	}
	return managedfields.NewSchemeTypeConverter(scheme, parser)
}
