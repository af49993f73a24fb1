package discover

import (
	"path/filepath"
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/cuegate/cuegate/internal/data/source"
)

// Outline is what the CUE files of one folder declare, read with the parser alone.
type Outline struct {
	// Imports lists the import paths, without versions and qualifiers.
	Imports []string

	// fields holds the values of each top-level field.
	fields map[string][]ast.Expr
	// broken is set where a file does not parse, so that fields may be missing.
	broken bool
}

// maxOutlined bounds a file that is parsed outside the limits of a module's own check.
const maxOutlined = 4 << 20

// ReadOutline parses the CUE files directly in dir.
func ReadOutline(dir string) *Outline {
	o := &Outline{fields: map[string][]ast.Expr{}}
	for _, path := range PackageFiles(dir) {
		text, err := source.ReadText(path)
		if err != nil || len(text) > maxOutlined {
			o.broken = true
			continue
		}
		file, err := parser.ParseFile(path, text)
		o.broken = o.broken || err != nil
		if file == nil {
			continue
		}
		for spec := range file.ImportSpecs() {
			quoted, _ := strconv.Unquote(spec.Path.Value)
			o.Imports = append(o.Imports, ast.ParseImportPath(quoted).Path)
		}
		collectFields(&ast.StructLit{Elts: file.Decls}, o.fields)
	}
	return o
}

// collectFields adds the fields that an expression declares directly, or under a condition.
func collectFields(node ast.Node, into map[string][]ast.Expr) {
	switch n := node.(type) {
	case *ast.StructLit:
		for _, decl := range n.Elts {
			collectFields(decl, into)
		}
	case *ast.Field:
		if name, _, err := ast.LabelName(n.Label); err == nil {
			into[name] = append(into[name], n.Value)
		}
	case *ast.EmbedDecl:
		collectFields(n.Expr, into)
	case *ast.Comprehension:
		collectFields(n.Value, into)
	case *ast.ParenExpr:
		collectFields(n.X, into)
	case *ast.Alias:
		collectFields(n.Expr, into)
	case *ast.BinaryExpr:
		if n.Op == token.AND {
			collectFields(n.X, into)
			collectFields(n.Y, into)
		}
	}
}

// contractParts counts those of #API, #Spec and out that are declared.
func (o *Outline) contractParts() int {
	count := 0
	for _, name := range []string{"#API", "#Spec", "out"} {
		if o.fields[name] != nil {
			count++
		}
	}
	return count
}

// isAPI tells an API, even a broken one, from a package that APIs share.
func (o *Outline) isAPI(dir string) bool {
	parts := o.contractParts()
	switch {
	case parts == 0 && !o.broken:
		return false
	case hasFixtures(dir):
		return true
	case o.broken:
		return parts > 0
	}
	// A shared package below the root may well hold the base of #API and #Spec.
	return parts >= 2 && (o.fields["out"] != nil || hasModuleFile(dir))
}

func hasFixtures(dir string) bool {
	fixtures, _ := source.ReadDir(filepath.Join(dir, "tests"), ".txtar") // most folders have none
	return len(fixtures) > 0
}

// Names are what an API is called in a cluster.
type Names struct {
	// Group is "" where it is not known.
	Group, Kind string
	// Others holds the plural and the short names.
	Others []string
}

// Has reports whether the API may be in a group, and has one of the names. The group "" stands for any.
func (n Names) Has(group string, names ...string) bool {
	if group != "" && n.Group != "" && group != n.Group {
		return false
	}
	return slices.ContainsFunc(names, func(name string) bool { return name == n.Kind || slices.Contains(n.Others, name) })
}

// Names returns the names in #API, if its kind and plural are spelled out.
func (o *Outline) Names() (names Names, spelled bool) {
	api := map[string][]ast.Expr{}
	for _, value := range o.fields["#API"] {
		collectFields(value, api)
	}
	names.Group = firstText(api["group"])
	names.Kind = firstText(api["kind"])
	plural := firstText(api["plural"])
	names.Others = []string{plural}
	spelled = names.Kind != "" && plural != ""
	for _, value := range api["shortNames"] {
		list, isList := value.(*ast.ListLit)
		if !isList {
			return names, false
		}
		for _, item := range list.Elts {
			short := firstText([]ast.Expr{item})
			spelled = spelled && short != ""
			names.Others = append(names.Others, short)
		}
	}
	return names, spelled
}

func firstText(values []ast.Expr) string {
	for _, value := range values {
		if constant, ok := value.(*ast.BasicLit); ok && constant.Kind == token.STRING {
			text, _ := literal.Unquote(constant.Value) // it was parsed
			return text
		}
	}
	return ""
}
