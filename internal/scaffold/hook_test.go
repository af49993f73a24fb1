package scaffold

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/testing/testtree"
)

func TestHookIsAddedToAnExistingFile(t *testing.T) {
	const entry = "- repo: ours\n  hooks:\n    - id: cuegate\n"
	const theirs = "- repo: theirs # pinned\n  hooks: [{id: fmt}]\n"
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct{ before, after, refusal string }{
		"empty list":    {before: "repos: []\n", after: "repos:\n" + indent(entry, 2)},
		"no value":      {before: "repos:", after: "repos:\n" + indent(entry, 2)},
		"at the margin": {before: "# Ours.\nrepos:\n" + theirs, after: "# Ours.\nrepos:\n" + theirs + entry},
		"more settings": {
			before: "repos:\n" + indent(theirs, 4) + "\n# Stop early.\nfail_fast: true\n",
			after:  "repos:\n" + indent(theirs+entry, 4) + "\n# Stop early.\nfail_fast: true\n",
		},
		"Windows":      {before: crlf("\ufeffrepos:\n" + theirs), after: crlf("\ufeffrepos:\n" + theirs + entry)},
		"has it":       {before: "repos:\n" + entry},
		"has its own":  {before: "repos: [{repo: local, hooks: [{id: apis, entry: bin/cuegate check}]}]\n"},
		"flow style":   {before: "repos: [{repo: theirs}]\n", refusal: "not a plain list"},
		"JSON":         {before: `{"repos": [], "fail_fast": true}`, refusal: "not a plain list"},
		"empty":        {before: "", refusal: "not a plain list"},
		"syntax error": {before: "repos: [\n", refusal: "not a valid"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testtree.New(t, map[string]string{hookFile: c.before})
			got, err := withHook(filepath.Join(dir, hookFile), entry)
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Errorf("got the error %v, want %q", err, c.refusal)
			}
			if string(got) != c.after {
				t.Errorf("got %q, want %q", got, c.after)
			}
		})
	}
}

func TestWriteSaysWhatToAdd(t *testing.T) {
	dir := testtree.New(t, map[string]string{hookFile: "repos: [{repo: theirs}]\n"})
	files, err := Starter(Options{Group: "example.com", Kind: "App"})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Write("", dir, files)
	if err != nil || len(result.Notes) != 1 || !strings.Contains(result.Notes[0], "- id: cuegate") {
		t.Errorf("got %q, %v", result.Notes, err)
	}
}

func TestNothingNamesABranch(t *testing.T) {
	for own, want := range map[string][2]string{
		"v1.2.3": {"cuegate/cuegate@v1.2.3\n", "rev: v1.2.3\n"},
		"devel":  {"cuegate/cuegate@v0\n", "repo: local\n"},

		"v1.2.4-0.20260102030405-abcdefabcdef": {"cuegate/cuegate@v1\n", "repo: local\n"},
	} {
		if !strings.Contains(string(workflow(own, true)), want[0]) || !strings.Contains(hookEntry(own), want[1]) {
			t.Errorf("%s gives:\n%s\n%s", own, workflow(own, true), hookEntry(own))
		}
	}
}
