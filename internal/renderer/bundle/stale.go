package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/data/yamlfile"
)

var parameterSchemas = fieldpath.New("spec", "versions").Index(0).
	Key("schema", "openAPIV3Schema", "properties", "spec", "properties", "parameters", "properties")

// Stale returns the first difference in each file of a folder that is not what the bundle
// converts to. It goes by values, so comments and layout do not count, and it quotes none.
func (c *Conversion) Stale(dir string) ([]*source.Error, error) {
	files, err := c.Package.Files()
	if err != nil {
		return nil, err
	}
	var stale []*source.Error
	for _, file := range files {
		want, err := yamlfile.Text{Data: file.Data}.Object()
		if err != nil {
			return nil, err
		}
		name := filepath.Base(dir) + "/" + file.Name
		switch fault := c.compare(filepath.Join(dir, file.Name), want); {
		case errors.Is(fault, fs.ErrNotExist):
			stale = append(stale, &source.Error{Place: c.top(), Message: name + " is missing"})
		case fault != nil:
			placed := source.AsError(fault, c.top())
			stale = append(stale, &source.Error{Place: placed.Place, Message: name + " is not what the bundle converts to: " + placed.Message})
		}
	}
	return stale, nil
}

func (c *Conversion) compare(path string, want *yamlfile.Document) error {
	text, err := yamlfile.ReadFile(path)
	if err != nil {
		return err
	}
	got, err := text.Object()
	if err != nil {
		return err
	} else if got == nil {
		return source.Errorf(source.Line(path, 1), "it is empty")
	}
	if steps := fieldpath.New("metadata", "annotations", placeholdersAnnotation); len(c.Placeholders) == 0 && got.Child(steps).Value != nil {
		return source.Errorf(got.Place(steps), "it has placeholder steps")
	}
	differences := slices.DeleteFunc(fieldpath.Diff(got.Value, want.Value), c.needsStdlib)
	if len(differences) == 0 {
		return nil
	}
	first := differences[0]
	message := fmt.Sprintf("%s differs", first.Path)
	if first.Added {
		message = fmt.Sprintf("it lacks %s", first.Path)
	} else if first.Removed {
		message = fmt.Sprintf("%s is no longer there", first.Path)
	}
	return &source.Error{Place: got.Place(first.Path), Message: message}
}

// needsStdlib reports whether a difference may be due to the stdlib's absence alone.
func (c *Conversion) needsStdlib(d fieldpath.Difference) bool {
	switch path := d.Path; {
	case c.Unavailable == nil:
		return false
	case path.HasPrefix(parameterSchemas):
		return d.Removed && len(path) == len(parameterSchemas)+1
	case path.HasPrefix(fieldpath.New("spec", "pipeline")) && len(path) > 3:
		return path[3].Key != "step" && c.Pipeline[path[2].Index].builtIn()
	default:
		return len(c.Placeholders) > 0 && (path.HasPrefix(fieldpath.New("spec", "dependsOn")) || path.HasPrefix(fieldpath.New("metadata", "annotations")))
	}
}
