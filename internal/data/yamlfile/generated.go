package yamlfile

import (
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
)

// Written leads from a path of a generated document to the part of a parsed one that it was made from.
type Written func(fieldpath.Path) (*Document, fieldpath.Path)

// Generated returns a document that is in no file. Its places are those of its sources.
func Generated(value any, written Written) *Document {
	return &Document{Value: value, written: written}
}

// original returns the parsed document that a path leads to, and the path there.
func (d *Document) original(path fieldpath.Path) (*Document, fieldpath.Path) {
	if d.written == nil {
		return d, path
	}
	return d.written(path)
}

// insideGenerated is Inside for a text whose lines were filled in. It finds the line, and its first word.
func (d *Document) insideGenerated(path fieldpath.Path) func(offset int) source.Place {
	original, at := d.written(path)
	inside := original.Inside(at)
	text := d.text(path)
	template := original.text(at)
	if text == template {
		return inside
	}
	return func(offset int) source.Place {
		rest := template
		for range strings.Count(text[:min(max(offset, 0), len(text))], "\n") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		return inside(len(template) - len(strings.TrimLeft(rest, " ")))
	}
}

func (d *Document) text(path fieldpath.Path) string {
	value, _ := path.Get(d.Value)
	text, _ := value.(string)
	return text
}
