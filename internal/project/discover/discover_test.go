package discover

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cuegate/cuegate/internal/data/source"
)

func TestFind(t *testing.T) {
	const api = "#API: {}\n#Spec: {}\nout: {"
	root, err := Abs(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		".git/HEAD": "", ".cuegate.yaml": "exclude: [old]", "README.md": "", "docs/a.md": "",
		"web/cue.mod/module.cue": "", "web/api.cue": "\ufeff" + strings.ReplaceAll(api, "\n", "\r\n"), "web/tests/a.txtar": "", "web/names/names.cue": "#Spec: {}",
		"mono/cue.mod/module.cue": "module: \"example.com/m\"\nlanguage: version: \"v0.16.0\"", "mono/a/a.cue": api, "mono/b/b.cue": api, "mono/shared/shared.cue": "#Name: string",
		"library/cue.mod/module.cue": "", "library/lib.cue": "#Spec: {}",
		"old/cue.mod/module.cue": "", "old/api.cue": api,
		"web/testdata/cue.mod/module.cue": "", "web/testdata/api.cue": api,
		"mono/vendor/v.cue": api, "mono/bad/bad.cue": "#API: {}\n#Spec: {}", "mono/notes/notes.cue": "// #API: {}\n// out: {}\ntext: \"\"\"\n#Spec: {}\n#API: {}\nout: {}\n\"\"\"",
		"mono/c/c.cue": "package c\nimport \"example.com/m/shared\"\n" + api, "short/servicebundle.yml": "",
		"loose/api.cue": api, "bundle/" + BundleName: "",
	} {
		if err := source.WriteFile(filepath.Join(root, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root)
	for paths, want := range map[string]string{
		".": "bundle mono/a mono/b mono/c mono/vendor short web", ".cuegate.yaml": "bundle mono/a mono/b mono/c mono/vendor short web", "web web/api.cue": "web", "web/tests": "web", "web/tests/deleted.txtar": "web",
		"web/names/names.cue": "web", "mono/a/a.cue": "mono/a", "mono/shared/shared.cue": "mono/a mono/b mono/c mono/vendor",
		"mono/shared": "mono/c", "mono/bad": "mono/bad", "library": "library", "README.md": "", "old/api.cue": "",
	} {
		targets, err := Find(strings.Fields(paths)...)
		var got []string
		for _, target := range targets {
			rel, _ := filepath.Rel(root, target.Dir)
			got = append(got, filepath.ToSlash(rel))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, %v; want %s", paths, got, err, want)
		}
	}
	var leftOut []string
	for _, omission := range LeftOut(root) {
		leftOut = append(leftOut, filepath.ToSlash(strings.TrimPrefix(omission.Place.File, root)))
	}
	if got, want := strings.Join(leftOut, " "), "/loose/api.cue /mono/bad/bad.cue /web/testdata/api.cue"; got != want {
		t.Errorf("left out: %s; want %s", got, want)
	}
	for _, path := range []string{"mono/notes", "docs", "loose", "absent"} {
		if _, err := Find(path); err == nil {
			t.Errorf("%s passes as empty", path)
		}
	}
}
