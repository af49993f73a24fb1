package gotemplate

import (
	"bytes"
	"fmt"
	"path/filepath"
	"sort"
	"strings"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/project/manifests"
	"github.com/cuegate/cuegate/internal/renderer"
	"github.com/cuegate/cuegate/internal/renderer/composition/step"
)

// separator is what the function puts between templates.
const separator = "\n---\n"

// sourceText is a template that is joined from parts, each with its own way to the author's lines.
type sourceText struct {
	text  string
	parts []part
}

type part struct {
	start int
	place func(offset int) source.Place
}

func (t *sourceText) add(text string, place func(int) source.Place) {
	t.parts = append(t.parts, part{start: len(t.text), place: place})
	t.text += text
}

// place returns where a byte of the template stands.
func (t *sourceText) place(offset int) source.Place {
	next := sort.Search(len(t.parts), func(i int) bool { return t.parts[i].start > offset })
	within := t.parts[max(next-1, 0)]
	return within.place(offset - within.start)
}

// placeOfLine returns where the first visible character of one of the template's lines stands.
func (t *sourceText) placeOfLine(line int) source.Place { return t.place(startOfLine(t.text, line)) }

// startOfLine returns the offset of the first visible character of a line, or of the last line.
func startOfLine(text string, line int) int {
	offset := 0
	for range line - 1 {
		end := strings.IndexByte(text[offset:], '\n')
		if end < 0 || offset+end+1 == len(text) {
			break
		}
		offset += end + 1
	}
	return len(text) - len(strings.TrimLeft(text[offset:], " \t"))
}

func (s *Step) inlineText() *sourceText {
	text := &sourceText{}
	if s.input.Inline.Template != "" {
		text.add(s.input.Inline.Template, s.doc.Inside(fieldpath.New("inline", "template")))
		return text
	}
	for i, template := range s.input.Inline.Templates {
		if i > 0 {
			text.text += separator
		}
		text.add(template, s.doc.Inside(fieldpath.New("inline", "templates").Index(i)))
	}
	return text
}

// folderText joins the files of the folder that the function is given, or returns nil if there is none.
func (s *Step) folderText(root string) (*sourceText, *renderer.Problem) {
	folder := findFolder(s.input.FileSystem.DirPath, s.place().File, root)
	if folder == "" {
		return nil, nil
	}
	text := &sourceText{}
	if err := s.addFolder(text, folder); err != nil {
		return nil, new(step.Invalid(s.place("fileSystem", "dirPath"), "the templates cannot be read: %v", err))
	}
	if len(text.parts) == 0 {
		return nil, nil
	}
	return text, nil
}

func (s *Step) addFolder(text *sourceText, folder string) error {
	entries, err := source.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		file := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			err = s.addFolder(text, file)
		default:
			err = s.addFile(text, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Step) addFile(text *sourceText, file string) error {
	data, err := source.ReadText(file)
	if err != nil {
		return err
	}
	if len(text.text)+len(data) > source.MaxFileSize {
		return fmt.Errorf("together they are larger than %d MiB", source.MaxFileSize>>20)
	}
	s.files = append(s.files, file)
	starts := []int{0}
	for line := range bytes.Lines(data) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	text.add(string(data)+separator, func(offset int) source.Place {
		offset = max(min(offset, len(data)-1), 0)
		line := sort.SearchInts(starts, offset+1)
		return source.Place{File: file, Line: line, Column: offset - starts[line-1] + 1}
	})
	return nil
}

// findFolder guesses which folder of the repository is mounted at dirPath in the function's container.
func findFolder(dirPath, composition, root string) string {
	for _, folder := range manifests.TemplateFolders(dirPath, composition, root) {
		if holdsTemplates(folder, composition) {
			return folder
		}
	}
	return ""
}

func holdsTemplates(folder, composition string) bool {
	if source.Within(composition, folder) || source.Exists(filepath.Join(filepath.Dir(folder), "Chart.yaml")) {
		return false
	}
	entries, err := source.ReadDir(folder)
	return err == nil && len(entries) > 0
}
