package bundle

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

const examplesFolder = "examples"

// compositeVersion finds a composite in a file that may not parse. An XRD or a Composition has it deeper.
var compositeVersion = regexp.MustCompile(`(?m)^(?:- |  |\s*\{.*)?["']?apiVersion["']?\s*:[\s\x{a0}]*["']?` + regexp.QuoteMeta(Group+"/"))

// ExampleFiles lists the YAML files with composites: those beside the bundle, and in the examples folder there.
func (b *Bundle) ExampleFiles() []string {
	var files []string
	dir := filepath.Dir(b.File)
	_ = source.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // an example that cannot be listed is none
		switch {
		case err != nil || path == dir || path == b.File:
		case entry.IsDir() && !source.Within(path, filepath.Join(dir, examplesFolder)):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)):
			if text, _ := source.ReadText(path); compositeVersion.Match(text) {
				files = append(files, path)
			}
		}
		return nil
	})
	return files
}

// Composites returns the objects in a file that are in the bundles' API group. An error is a *source.Error.
func Composites(file string) ([]*yamlfile.Document, error) {
	text, err := yamlfile.ReadFile(file)
	if err != nil {
		return nil, source.AsError(err, source.Line(file, 1))
	}
	objects, err := text.Objects()
	return slices.DeleteFunc(objects, func(doc *yamlfile.Document) bool {
		return !strings.HasPrefix(fieldpath.Text(doc.Value, "apiVersion"), Group+"/")
	}), err
}
