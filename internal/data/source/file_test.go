package source

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, saved := range []string{"é\n", "é\r\n", "\ufeffé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\n"} {
		if got := string(Text([]byte(saved))); got != "é\n" {
			t.Errorf("%q gives %q", saved, got)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big")
	if err := errors.Join(WriteFile(path, nil), os.Truncate(path, MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadText(path); err == nil || !strings.Contains(err.Error(), "big:1: the file is larger than the limit of 32 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestWriteFileKeepsALink(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := errors.Join(WriteFile(target, []byte("old")), os.Symlink(target, link), WriteFile(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadText(target); err != nil || string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}
