package rules_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/lint"
	"github.com/cuegate/cuegate/lint/rules"
)

// cueWords mean nothing to the author of an ordinary Composition.
var cueWords = regexp.MustCompile(`#(Spec|API|Status|Kinds|Requires|Pipeline)|_\|_|@cuegate|\bout\.[a-z]|observedResources|\\\(x\)|\bCUE\b`)

// checkLanguage fails for a finding on a tree with no CUE that speaks of CUE.
func checkLanguage(t *testing.T, files map[string]string, f lint.Finding) {
	t.Helper()
	for name := range files {
		if filepath.Ext(name) == ".cue" || strings.Contains(name, "servicebundle") || name == ".cuegate.yaml" {
			return
		}
	}
	texts := []string{f.Message, f.Remedy, f.Path}
	for _, related := range f.Related {
		texts = append(texts, related.Message)
	}
	if text := strings.Join(texts, " | "); cueWords.MatchString(text) {
		t.Errorf("%s speaks CUE to the author of YAML: %s", f.Rule, text)
	}
}

func TestLooseFieldsOfAnXRDGiveFewWarnings(t *testing.T) {
	text, err := os.ReadFile("testdata/loose.yaml")
	if err != nil {
		t.Fatal(err)
	}
	report, err := rules.Check(t.Context(), lint.Options{Paths: []string{writeTree(t, map[string]string{"all.yaml": string(text)})}, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var warnings []string
	for _, f := range report.Findings {
		if f.Rule == "object/invalid" {
			warnings = append(warnings, f.Message)
		}
	}
	if len(warnings) != 4 {
		t.Errorf("got %d warnings, want 4: %q", len(warnings), warnings)
	}
	for _, field := range "abcdef" {
		if name := "spec." + string(field); !strings.Contains(strings.Join(warnings, " "), name) {
			t.Errorf("no warning names %s: %q", name, warnings)
		}
	}
}
