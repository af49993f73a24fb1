package search

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/jsontext"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/lint/internal/lifecycle"
)

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// Keep writes the input as a new fixture of the module in dir, and returns its path. It returns
// "" for a finding that has no input, and for an input that an earlier call has kept.
func (f *Found) Keep(dir string) (string, error) {
	isAboutReadiness := f.Rule == lifecycle.RuleEarlyReady || f.Rule == lifecycle.RuleNeverReady
	lacksState := f.Rule == lifecycle.RuleWithdrawn && f.observed == nil
	if f.composite == nil || isAboutReadiness || lacksState {
		return "", nil
	}
	sections, err := f.sections()
	if err != nil {
		return "", err
	}
	name := strings.Trim(unfitForName.ReplaceAllString(strings.ToLower(f.subject), "-"), "-")
	if name == "" && f.observed != nil {
		name = "observed"
	}
	name = "found-" + cmp.Or(name[:min(len(name), 48)], "emptiest")
	path := filepath.Join(dir, "tests", name+".txtar")
	for n := 2; source.Exists(path); n++ {
		if data, err := source.ReadText(path); err == nil && reflect.DeepEqual(inputSections(data), sections) {
			return "", nil
		}
		path = filepath.Join(dir, "tests", fmt.Sprintf("%s-%d.txtar", name, n))
	}

	comment := fmt.Sprintf("`cuegate check` found this input: it broke %s in %s.\n"+
		"If the API is meant to reject it, replace want.cue with an error.txt.\n", f.Rule, filepath.Base(f.File))
	want := "resources: {}\n"
	if f.resource != "" {
		want = fmt.Sprintf("resources: %s: object: kind: string\n", jsontext.Compact(f.resource))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	sections = append(sections, txtar.File{Name: "want.cue", Data: []byte(want)})
	return path, source.WriteFile(path, txtar.Format(&txtar.Archive{Comment: []byte(comment), Files: sections}))
}

// inputSections leaves out of a fixture what it expects, which its author may have changed.
func inputSections(fixture []byte) []txtar.File {
	return slices.DeleteFunc(txtar.Parse(fixture).Files, func(section txtar.File) bool {
		return strings.HasPrefix(section.Name, "want.") || section.Name == "error.txt"
	})
}

func (f *Found) sections() ([]txtar.File, error) {
	var seen []renderer.Object
	for _, key := range slices.Sorted(maps.Keys(f.observed)) {
		seen = append(seen, f.observed[key])
	}
	details := renderer.Object{}
	for key, values := range f.connections {
		texts := renderer.Object{}
		for name, value := range values {
			texts[name] = string(value)
		}
		details[key] = texts
	}
	composite := fieldpath.Merge(renderer.Object{"metadata": f.context.marks}, f.composite)
	var files []txtar.File
	for _, section := range []struct {
		name      string
		documents []renderer.Object
	}{
		{"xr.yaml", []renderer.Object{composite}},
		{"environment.yaml", unlessEmpty(f.context.environment)},
		{"context.yaml", unlessEmpty(f.context.pipeline)},
		{"required.yaml", f.context.cluster},
		{"observed.yaml", seen},
		{"connections.yaml", unlessEmpty(details)},
	} {
		var texts [][]byte
		for _, document := range section.documents {
			text, err := yaml.Marshal(document)
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
		}
		if len(texts) > 0 {
			files = append(files, txtar.File{Name: section.name, Data: bytes.Join(texts, []byte("---\n"))})
		}
	}
	return files, nil
}

func unlessEmpty(document renderer.Object) []renderer.Object {
	if len(document) == 0 {
		return nil
	}
	return []renderer.Object{document}
}
