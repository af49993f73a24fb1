// Package kinddef writes a CRD's kind as a CUE definition, for an editor to complete its fields from.
//
// The definition has the fields, their types, their choices and their descriptions. It has no
// defaults, which would be rendered, and leaves all other constraints to `cuegate check`.
package kinddef

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/literal"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Header starts every file.
const Header = "// Written by `cuegate crds cue`, which replaces this file.\n"

const metadata = `metadata?: {
name?: string
generateName?: string
namespace?: string
labels?: [string]: string
annotations?: [string]: string
...
}
`

// File is one version of one kind. Its folder is the package's import path.
type File struct {
	// Path is GROUP/VERSION/kind.cue.
	Path string
	// Definition is the name in it, such as #Bucket.
	Definition string
	Data       []byte
}

// Files returns a file for each served version.
func Files(crd *extv1.CustomResourceDefinition) ([]File, error) {
	group := crd.Spec.Group
	definition := "#" + crd.Spec.Names.Kind
	var files []File
	for _, version := range crd.Spec.Versions {
		if !version.Served || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		if len(validation.IsDNS1123Subdomain(group)) > 0 || !ast.IsValidIdent(definition) || !ast.IsValidIdent(version.Name) {
			return nil, fmt.Errorf("%q in %q is not a name that CUE can have", crd.Spec.Names.Kind, group+"/"+version.Name)
		}
		root := *version.Schema.OpenAPIV3Schema
		root.Properties = maps.Clone(root.Properties)
		for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
			delete(root.Properties, key)
		}
		text := fmt.Sprintf("%s\npackage %s\n\n%s%s: {\napiVersion: %q\nkind: %q\n%s\n%s}\n", Header, version.Name,
			comment(root.Description), definition, group+"/"+version.Name, crd.Spec.Names.Kind, metadata, fields(root))
		data, err := format.Source([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("write %s as CUE: %w", crd.Name, err)
		}
		// The ending keeps a kind such as Some_tool from naming a file that CUE passes over.
		name := strings.ToLower(crd.Spec.Names.Kind) + "_gen.cue"
		files = append(files, File{Path: group + "/" + version.Name + "/" + name, Definition: definition, Data: data})
	}
	return files, nil
}

var typeNames = map[string]string{"string": "string", "integer": "int", "number": "number", "boolean": "bool"}

func typeOf(s extv1.JSONSchemaProps) string {
	text := cmp.Or(typeNames[s.Type], "_")
	switch {
	case len(s.Enum) > 0:
		text = choices(s.Enum)
	case s.XIntOrString:
		text = "int | string"
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		text = "[..." + grouped(typeOf(*s.Items.Schema)) + "]"
	case s.Type == "object":
		text = "{\n" + fields(s) + "}"
	}
	if s.Nullable {
		text += " | null"
	}
	return text
}

func grouped(text string) string {
	if strings.HasSuffix(text, "}") || !strings.Contains(text, "|") {
		return text
	}
	return "(" + text + ")"
}

func choices(enum []extv1.JSON) string {
	var values []string
	for _, choice := range enum {
		var text string
		if json.Unmarshal(choice.Raw, &text) == nil {
			values = append(values, literal.String.Quote(text))
		} else {
			values = append(values, cmp.Or(string(choice.Raw), "null"))
		}
	}
	return strings.Join(values, " | ")
}

func fields(s extv1.JSONSchemaProps) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field := s.Properties[name]
		marker := "?"
		if slices.Contains(s.Required, name) && field.Default == nil {
			marker = "!"
		}
		if text.Len() > 0 && field.Description != "" {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "%s%s%s: %s\n", comment(field.Description), label(name), marker, typeOf(field))
	}
	others := s.AdditionalProperties
	keepsUnknown := s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
	if others != nil && others.Schema != nil {
		text.WriteString("[string]: " + typeOf(*others.Schema) + "\n")
	} else if keepsUnknown || s.XEmbeddedResource || others != nil && others.Allows {
		text.WriteString("...\n")
	}
	return text.String()
}

var (
	plainLabel = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	// taken holds CUE's keywords, and the types that a bare label would hide from its siblings.
	taken = strings.Fields("package import for in if let else try otherwise fallback func null true false string int number bool")
)

func label(name string) string {
	if plainLabel.MatchString(name) && !slices.Contains(taken, name) {
		return name
	}
	return literal.String.Quote(name)
}

// comment keeps text a comment, whatever it holds.
func comment(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		words := strings.FieldsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' })
		out.WriteString(strings.TrimSpace("// "+strings.Join(words, " ")) + "\n")
	}
	return out.String()
}
