package manifests

import (
	"bytes"
	"regexp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/memo"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

// The kinds of Crossplane's own that an API is made from.
var (
	CompositionKind       = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "Composition"}
	XRDKind               = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "CompositeResourceDefinition"}
	environmentConfigKind = schema.GroupKind{Group: "apiextensions.crossplane.io", Kind: "EnvironmentConfig"}
	functionKind          = schema.GroupKind{Group: "pkg.crossplane.io", Kind: "Function"}
	configurationKind     = schema.GroupKind{Group: "pkg.crossplane.io", Kind: "Configuration"}
	projectKind           = schema.GroupKind{Group: "dev.crossplane.io", Kind: "Project"}
	upboundProjectKind    = schema.GroupKind{Group: "meta.dev.upbound.io", Kind: "Project"}
	PackageKind           = schema.GroupKind{Group: "meta.pkg.crossplane.io", Kind: "Configuration"}
)

// Object is one document of a file, or one item of a List.
type Object struct {
	Ref
	Kind schema.GroupKind
	Name string
	// Doc is nil where Err says why the document cannot be parsed. Kind and Name then come from its text.
	Doc *yamlfile.Document
	Err *source.Error
	// Misreadings are what kubectl accepts in the document, but not as it was meant.
	Misreadings []*source.Error
	// Text is the whole document.
	Text yamlfile.Text
}

// Ref names an object by its position in a file.
type Ref struct {
	File  string `json:"file"`
	Index int    `json:"index,omitempty"`
}

// Field returns a field of the object, which may be absent.
func (o *Object) Field(keys ...string) fieldpath.Field {
	if o.Doc == nil {
		return fieldpath.Field{}
	}
	return fieldpath.Root(o.Doc.Value).Get(keys...)
}

// Place returns the line of the object's kind.
func (o *Object) Place() source.Place {
	if o.Doc == nil {
		return source.Line(o.File, o.Text.Offset+1)
	}
	return o.Doc.Place(fieldpath.New("kind"))
}

// ReadFile returns the objects of a file. A document that does not parse spoils no other.
func ReadFile(path string) ([]*Object, error) {
	text, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(text), nil
}

func parse(file yamlfile.Text) []*Object {
	var objects []*Object
	for _, text := range split(file) {
		docs, misreadings, err := text.DocumentsAsKubectl()
		if err != nil {
			objects = append(objects, unparsed(text, err))
		}
		for _, doc := range docs {
			for _, item := range doc.Items() {
				objects = append(objects, &Object{
					Kind: kindOf(fieldpath.Text(item.Value, "apiVersion"), fieldpath.Text(item.Value, "kind")),
					Name: fieldpath.Text(item.Value, "metadata", "name"),
					Doc:  item, Misreadings: misreadings, Text: text,
				})
			}
		}
	}
	for i, object := range objects {
		object.Ref = Ref{File: file.File, Index: i}
		object.rejectMisspeltKind()
	}
	return objects
}

func kindOf(apiVersion, kind string) schema.GroupKind {
	return schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
}

// split cuts a file before each line that starts a document.
func split(file yamlfile.Text) []yamlfile.Text {
	var parts []yamlfile.Text
	start, startLine := 0, 0
	offset, number := 0, 0
	for line := range bytes.Lines(file.Data) {
		if offset > start && startsDocument(line) {
			parts = append(parts, yamlfile.Text{File: file.File, Offset: startLine, Data: file.Data[start:offset]})
			start, startLine = offset, number
		}
		offset += len(line)
		number++
	}
	return append(parts, yamlfile.Text{File: file.File, Offset: startLine, Data: file.Data[start:]})
}

func startsDocument(line []byte) bool {
	rest, found := bytes.CutPrefix(line, []byte("---"))
	return found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\n"))
}

var (
	apiVersionLine = regexp.MustCompile(`(?m)^apiVersion:[ \t\x{a0}]*["']?([^\s"']+)`)
	kindLine       = regexp.MustCompile(`(?m)^kind:[ \t\x{a0}]*["']?([^\s"']+)`)
	nameLine       = regexp.MustCompile(`(?m)^metadata:.*\n(?:[ \t].*\n)*?[ \t]+name:[ \t]*["']?([^\s"']+)`)
)

func unparsed(text yamlfile.Text, err error) *Object {
	value := func(line *regexp.Regexp) string {
		match := line.FindSubmatch(text.Data)
		if match == nil {
			return ""
		}
		return string(match[1])
	}
	return &Object{
		Kind: kindOf(value(apiVersionLine), value(kindLine)), Name: value(nameLine),
		Err: source.AsError(err, source.Line(text.File, text.Offset+1)), Text: text,
	}
}

// Reader reads objects by their Refs, and each file once.
type Reader struct {
	files memo.Fallible[string, []*Object]
}

// Read returns the object that a Ref names.
func (r *Reader) Read(ref Ref) (*Object, error) {
	objects, err := r.files.Get(ref.File, func() ([]*Object, error) { return ReadFile(ref.File) })
	if err != nil {
		return nil, err
	}
	if ref.Index >= len(objects) {
		return nil, source.Errorf(source.Line(ref.File, 1), "the file changed while it was being checked")
	}
	return objects[ref.Index], nil
}
