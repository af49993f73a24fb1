package cuetext

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/parser"
)

// packages has the import path of each package that a written file may use.
var packages = map[string]string{
	"contract": "cuegate.dev/contract", "ready": "cuegate.dev/ready",
	"list": "list", "math": "math", "regexp": "regexp", "strconv": "strconv", "strings": "strings", "struct": "struct",
	"base64": "encoding/base64", "hex": "encoding/hex", "json": "encoding/json",
	"sha1": "crypto/sha1", "sha256": "crypto/sha256", "sha512": "crypto/sha512",
}

// FreeNames returns, in order, the names that declarations use and do not declare.
// CUE rejects an import or a let that nothing uses, so those are added last, from this list.
func FreeNames(declarations string) ([]string, error) {
	file, err := parser.ParseFile("", declarations)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, ident := range file.Unresolved {
		names = append(names, ident.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Source returns formatted declarations, after the imports that they need.
func Source(declarations string) ([]byte, error) { return withImports("", declarations) }

// File is Source for a file of a module's package.
func File(declarations string) ([]byte, error) { return withImports("package api\n\n", declarations) }

func withImports(header, declarations string) ([]byte, error) {
	names, err := FreeNames(declarations)
	if err != nil {
		return nil, err
	}
	var imports []string
	for _, name := range names {
		if packages[name] != "" {
			imports = append(imports, Quote(packages[name]))
		}
	}
	if len(imports) > 0 {
		slices.Sort(imports)
		header += "import (\n" + strings.Join(imports, "\n") + "\n)\n\n"
	}
	return format.Source([]byte(header + declarations))
}
