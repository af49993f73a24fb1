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
		"mono/cue.mod/module.cue": "", "mono/a/a.cue": api, "mono/b/b.cue": api, "mono/shared/shared.cue": "#Name: string",
		"library/cue.mod/module.cue": "", "library/lib.cue": "#Spec: {}",
		"old/cue.mod/module.cue": "", "old/api.cue": api,
		"web/testdata/cue.mod/module.cue": "", "web/testdata/api.cue": api,
		"loose/api.cue": api, "bundle/" + BundleName: "",
	} {
		if err := source.WriteFile(filepath.Join(root, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root)
	for paths, want := range map[string]string{
		".": "bundle mono/a mono/b web", ".cuegate.yaml": "bundle mono/a mono/b web", "web web/api.cue": "web", "web/tests": "web", "web/tests/deleted.txtar": "web",
		"web/names/names.cue": "web", "mono/a/a.cue": "mono/a", "mono/shared/shared.cue": "mono/a mono/b", "library": "library", "README.md": "", "old/api.cue": "",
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
	for _, path := range []string{"docs", "loose", "absent"} {
		if _, err := Find(path); err == nil {
			t.Errorf("%s passes as empty", path)
		}
	}
}
