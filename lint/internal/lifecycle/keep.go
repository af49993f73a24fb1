package lifecycle

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Keep writes the story as a new fixture with steps, and returns its path. It returns "" for a
// story that has no steps, and for one that a fixture tells already.
func (s *Story) Keep(m *simulate.Module) (string, error) {
	if len(s.Steps) == 0 {
		return "", nil
	}
	sections, err := s.sections(m)
	if err != nil {
		return "", err
	}
	subject := cmp.Or(s.Resource, s.Path)
	name := "found-" + strings.Trim(unfitForName.ReplaceAllString(strings.ToLower(path.Base(s.Rule)+"-"+subject), "-"), "-")
	file := filepath.Join(m.Dir, "tests", name[:min(len(name), 60)]+".txtar")
	if source.Exists(file) {
		return "", nil
	}
	comment := fmt.Sprintf("`cuegate check` found this sequence of edits, and reports it as %s until it is fixed:\n%s\n", s.Rule, m.Secrets.Scrub(strings.Join(strings.Fields(s.Message), " ")))
	return file, source.WriteFile(file, txtar.Format(&txtar.Archive{Comment: []byte(comment), Files: sections}))
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

func (s *Story) sections(m *simulate.Module) ([]txtar.File, error) {
	var files []txtar.File
	var errs []error
	write := func(name string, documents ...renderer.Object) {
		var texts [][]byte
		for _, document := range documents {
			text, err := yaml.Marshal(document)
			errs = append(errs, err)
			texts = append(texts, text)
		}
		files = append(files, txtar.File{Name: name, Data: bytes.Join(texts, []byte("---\n"))})
	}
	first := s.Steps[0].Render
	xr := m.FixtureManifest(first.Input)
	write("xr.yaml", xr)
	if len(first.Input.Environment) > 0 {
		write("environment.yaml", first.Input.Environment)
	}
	if cluster := s.Steps[len(s.Steps)-1].Render.Cluster; len(cluster) > 0 {
		write("required.yaml", cluster...)
	}
	for i, step := range s.Steps {
		prefix := fmt.Sprintf("%d/", i+1)
		if next := m.FixtureManifest(step.Render.Input); !reflect.DeepEqual(next, xr) {
			xr = next
			write(prefix+"xr.yaml", xr)
		}
		var seen []renderer.Object
		for _, key := range slices.Sorted(maps.Keys(step.Render.Input.Observed)) {
			seen = append(seen, step.Render.Input.Observed[key])
		}
		write(prefix+"observed.yaml", seen...)
		files = append(files, txtar.File{Name: prefix + "want.cue", Data: []byte(step.want())})
	}
	return files, errors.Join(errs...)
}

// want returns what holds in a step once the fault is fixed. Where the fix changes keys, only their number is known.
func (s Step) want() string {
	if s.Wanted != "" {
		return fmt.Sprintf("resources: %s: object: kind: string\n", jsontext.Compact(s.Wanted))
	}
	return fmt.Sprintf("resources: _\n_count: len(resources) & %d\n", len(s.Render.Result.Resources))
}
