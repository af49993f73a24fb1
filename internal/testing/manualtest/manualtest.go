// Package manualtest runs the examples of the manual.
//
// The console blocks of a page are one shell session, whose output must be what the page shows.
// Every other block is a snippet, named after its page, heading and language: contract/output.cue.
// A page's companion puts its snippets to use. That is a Markdown file too, and is run in the same way.
// There, a block with a path after its language writes that file, and a line "@include NAME" in it
// stands for the snippet.
package manualtest

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// Manual is the README and the pages under docs.
type Manual struct {
	// Root is the repository's absolute path.
	Root     string
	Pages    []*Document
	Snippets map[string]string
}

// Document is a page or a companion.
type Document struct {
	Path   string
	Text   string
	blocks []block
}

// block is a fenced block.
type block struct {
	language, file string
	// heading is the anchor of the section, or "intro" before the first.
	heading string
	lines   []string
	// start is the index of the document's line that follows the opening fence.
	start int
}

func (b block) text() string { return strings.Join(b.lines, "\n") + "\n" }

// Read returns the manual of the repository at root.
func Read(t testing.TB, root string) *Manual {
	t.Helper()
	root, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	m := &Manual{Root: root, Snippets: map[string]string{}}
	m.Pages = append(m.Documents(t, "README.md"), m.Documents(t, "docs/*.md")...)
	for _, page := range m.Pages {
		// The rule reference is written from the rules' own tests.
		if page.Name() == "rules" {
			page.blocks = nil
		}
		for _, b := range page.blocks {
			if b.language == "console" {
				continue
			}
			name := page.Name() + "/" + b.heading + "." + b.language
			if _, taken := m.Snippets[name]; taken {
				t.Fatalf("%s:%d: a second snippet is called %s; give it a heading of its own", page.Path, b.start, name)
			}
			m.Snippets[name] = b.text()
		}
	}
	return m
}

// Documents reads the files that match a pattern below the root. There must be one.
func (m *Manual) Documents(t testing.TB, pattern string) []*Document {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(m.Root, pattern))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	var documents []*Document
	for _, path := range paths {
		text, err := source.ReadText(path)
		if err != nil {
			t.Fatal(err)
		}
		documents = append(documents, &Document{Path: path, Text: string(text), blocks: blocksOf(string(text))})
	}
	return documents
}

// Name is the file's name without its ending.
func (d *Document) Name() string { return strings.TrimSuffix(filepath.Base(d.Path), ".md") }

var word = regexp.MustCompile(`\w+`)

func blocksOf(text string) []block {
	var blocks []block
	var open *block
	heading := "intro"
	for i, line := range strings.Split(text, "\n") {
		info, isFence := strings.CutPrefix(strings.TrimLeft(line, " "), "```")
		switch {
		case isFence && open == nil:
			language, file, _ := strings.Cut(info, " ")
			open = &block{language: language, file: file, heading: heading, start: i + 1}
		case isFence:
			blocks = append(blocks, *open)
			open = nil
		case open != nil:
			open.lines = append(open.lines, line)
		case strings.HasPrefix(line, "##"):
			heading = strings.Join(word.FindAllString(strings.ToLower(line), -1), "-")
		}
	}
	return blocks
}

var include = regexp.MustCompile(`(?m)^([ \t]*)@include (\S+)\n`)

// Unused returns the names of the snippets that none of the companions includes.
func (m *Manual) Unused(companions []*Document) []string {
	used := map[string]bool{}
	for _, companion := range companions {
		for _, match := range include.FindAllStringSubmatch(companion.Text, -1) {
			used[match[2]] = true
		}
	}
	var unused []string
	for name := range m.Snippets {
		if !used[name] {
			unused = append(unused, name)
		}
	}
	slices.Sort(unused)
	return unused
}

// expand replaces each include with its snippet, indented as the include is.
func (m *Manual) expand(t testing.TB, text string) string {
	t.Helper()
	return include.ReplaceAllStringFunc(text, func(line string) string {
		match := include.FindStringSubmatch(line)
		snippet, found := m.Snippets[match[2]]
		if !found {
			t.Fatalf("the manual has no snippet %s", match[2])
		}
		var indented strings.Builder
		for line := range strings.Lines(snippet) {
			if line != "\n" {
				indented.WriteString(match[1])
			}
			indented.WriteString(line)
		}
		return indented.String()
	})
}

// Module returns the folder of the module and the fixture with which a page opens.
func (m *Manual) Module(t testing.TB, page string) string {
	t.Helper()
	dir := testtree.New(t, map[string]string{
		"cue.mod/module.cue": "module: \"example.com/" + page + "@v0\"\nlanguage: version: \"v0.16.0\"\n",
		"api.cue":            m.Snippets[page+"/intro.cue"],
		"tests/manual.txtar": m.Snippets[page+"/intro.txtar"],
	})
	if _, err := library.Install(dir, false); err != nil {
		t.Fatal(err)
	}
	return dir
}
