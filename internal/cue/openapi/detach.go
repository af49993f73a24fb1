package openapi

import (
	"fmt"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/parser"
)

// detachedName holds the body in the file that detach compiles.
const detachedName = "cuegateBranch"

// detach compiles the body of a comprehension as if its condition held. Fields around it are
// found in scope. What CUE resolves by the text alone, imports and let clauses, is copied along.
// The value does not exist where that fails.
func (t *translator) detach(body ast.Node, scope cue.Value) cue.Value {
	home := t.packageOf(body)
	needs := freeNames{seen: map[ast.Node]bool{}}
	needs.collect(body)

	var imports, declarations []string
	instance := &build.Instance{}
	if home != nil {
		instance.Imports = slices.Clone(home.Imports)
	}
	for _, spec := range needs.imports {
		name := ""
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports = append(imports, "import "+name+" "+spec.Path.Value)
	}
	// The scope leads up to the module's package, and not to one that it imports.
	if home != nil && home != t.instance && needs.topLevel != nil {
		instance.Imports = append(instance.Imports, home)
		imports = append(imports, fmt.Sprintf("import cuegateHome %q", home.ImportPath))
		for _, name := range needs.topLevel {
			declarations = append(declarations, name+": cuegateHome."+name)
		}
	}
	for _, clause := range needs.lets {
		declarations = append(declarations, "let "+clause.Ident.Name+" = "+printed(clause.Expr))
	}
	declarations = append(declarations, detachedName+": "+printed(body))

	file, err := parser.ParseFile("", strings.Join(slices.Concat(imports, declarations), "\n"), parser.ParseComments)
	if err != nil {
		return cue.Value{}
	}
	instance.Files = []*ast.File{file}
	root := t.ctx.BuildInstance(instance, cue.Scope(scope), cue.InferBuiltins(true))
	return root.LookupPath(cue.MakePath(cue.Str(detachedName)))
}

// packageOf returns the package that a piece of syntax is in, or nil if that is unknown.
func (t *translator) packageOf(n ast.Node) *build.Instance {
	if t.instance == nil {
		return nil
	}
	holdsNode := func(file *ast.File) bool { return file.Filename == n.Pos().Filename() }
	for _, instance := range t.instance.Dependencies() {
		if slices.ContainsFunc(instance.Files, holdsNode) {
			return instance
		}
	}
	return t.instance
}

// freeNames is what a piece of syntax refers to outside itself, fields around it aside.
type freeNames struct {
	imports []*ast.ImportSpec
	lets    []*ast.LetClause
	// topLevel names the definitions at the top of the package.
	topLevel []string
	seen     map[ast.Node]bool
}

func (f *freeNames) collect(n ast.Node) {
	ast.Walk(n, func(n ast.Node) bool {
		if clause, ok := n.(*ast.LetClause); ok {
			f.seen[clause] = true // it is copied with the syntax around it
		}
		return true
	}, nil)
	for _, ident := range references(n) {
		switch target := ident.Node.(type) {
		case *ast.ImportSpec:
			if !slices.Contains(f.imports, target) {
				f.imports = append(f.imports, target)
			}
		case *ast.LetClause:
			if !f.seen[target] {
				f.lets = append(f.lets, target)
				f.collect(target)
			}
		default:
			if isTopLevel(ident) && strings.HasPrefix(ident.Name, "#") && !slices.Contains(f.topLevel, ident.Name) {
				f.topLevel = append(f.topLevel, ident.Name)
			}
		}
	}
}

// references returns the identifiers in n that are neither labels nor selectors.
func references(n ast.Node) (found []*ast.Ident) {
	names := map[ast.Node]bool{}
	ast.Walk(n, func(n ast.Node) bool {
		switch x := n.(type) {
		case *ast.Field:
			names[x.Label] = true
		case *ast.SelectorExpr:
			names[x.Sel] = true
		case *ast.Ident:
			if !names[x] {
				found = append(found, x)
			}
		}
		return true
	}, nil)
	return found
}

// isTopLevel reports whether an identifier refers to the top of its package, in any of its files.
func isTopLevel(ident *ast.Ident) bool {
	_, inFile := ident.Scope.(*ast.File)
	return inFile || ident.Scope == nil
}

func printed(n ast.Node) string {
	text, _ := format.Node(n) // it was parsed, so it prints
	return string(text)
}
