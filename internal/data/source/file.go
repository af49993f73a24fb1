package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds every file that a user writes by hand or with a golden update.
const MaxFileSize = 32 << 20

// TooLarge is what is said of a file past MaxFileSize.
var TooLarge = fmt.Sprintf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

// ReadBytes reads a file of at most MaxFileSize bytes as it is stored.
func ReadBytes(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, &Error{Place: Line(path, 1), Message: TooLarge}
	}
	return data, err
}

// ReadText reads a file as Text.
func ReadText(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	return Text(data), err
}

// Text returns data as UTF-8 with no byte order mark and with LF line ends.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders substitute, never fail
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

// WriteFile replaces a file atomically, keeping its mode, or creates it and its folder.
func WriteFile(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, data, mode)
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Nearest returns the first folder at or above dir that holds name, or "".
func Nearest(dir, name string) string {
	for !Exists(filepath.Join(dir, name)) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Resolve follows the symbolic links in as much of an absolute path as exists.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Within reports whether path is dir or lies below it. Both must be clean and absolute.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
