// Package manualtest turns the examples of the manual into modules.
package manualtest

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/cue/library"
	"github.com/cuegate/cuegate/internal/data/source"
	"github.com/cuegate/cuegate/internal/testing/testtree"
)

// Module returns the folder of a module with the library, whose source is a page's first cue
// block, and whose fixture is its first txtar block.
func Module(t testing.TB, page string) string {
	t.Helper()
	text, err := source.ReadText(page)
	if err != nil {
		t.Fatal(err)
	}
	block := func(language string) string {
		match := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(text)
		if match == nil {
			t.Fatalf("%s has no %s block", page, language)
		}
		return string(match[1])
	}
	name := strings.TrimSuffix(filepath.Base(page), ".md")
	dir := testtree.New(t, map[string]string{
		"cue.mod/module.cue": "module: \"example.com/" + name + "@v0\"\nlanguage: version: \"v0.16.0\"\n",
		"api.cue":            block("cue"),
		"tests/manual.txtar": block("txtar"),
	})
	if _, err := library.Install(dir, false); err != nil {
		t.Fatal(err)
	}
	return dir
}
