package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLinksStayInTheRepository(t *testing.T) {
	top := Resolve(t.TempDir())
	for _, name := range []string{"repo/.git/config", "repo/shared/a", "other/.git/HEAD", "other/a", "outside"} {
		if err := WriteFile(filepath.Join(top, name), []byte("text")); err != nil {
			t.Fatal(err)
		}
	}
	links := map[string]string{"in": "shared", "file": "../outside", "folder": "../other", "git": ".git/config", "root": ".", "chain": "file"}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(top, "repo", name)); err != nil {
			t.Skip(err)
		}
	}
	for name, readable := range map[string]bool{"in/a": true, "root/shared/a": true, "file": false, "folder/a": false, "git": false, "root/.git/config": false, "chain": false} {
		path := filepath.Join(top, "repo", name)
		if data, err := ReadBytes(path); (err == nil) != readable || !readable && (data != nil || !strings.Contains(err.Error(), "--allow-path")) {
			t.Errorf("reading %s: %q, %v", name, data, err)
		}
		if err := WriteFile(path, []byte("text")); (err == nil) != readable {
			t.Errorf("writing %s: %v", name, err)
		}
	}

	folder := filepath.Join(top, "repo", "folder")
	release := Allow(filepath.Join(top, "other"))
	if _, err := ReadDir(folder); err != nil {
		t.Errorf("an allowed folder: %v", err)
	}
	release()
	if _, err := ReadDir(folder); err == nil {
		t.Error("the folder is still allowed")
	}
}

func TestARecordNoticesEachKindOfChange(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	write("a.cue", "a")
	for _, c := range []struct {
		file  string
		stale bool
	}{{"a.cue", true}, {"b.cue", true}, {"absent", true}, {"README.md", false}} {
		stop := StartRecording()
		_, _ = ReadBytes(filepath.Join(dir, "a.cue"))
		_, _ = ReadDir(dir, ".cue")
		Exists(filepath.Join(dir, "absent"))
		record := stop()
		write(c.file, "changed")
		stale := false
		for _, answer := range record.Answers {
			stale = stale || answer.Ask() != answer.Sum
		}
		if stale != c.stale {
			t.Errorf("after writing %s, stale is %v", c.file, stale)
		}
	}
}
