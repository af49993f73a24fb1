package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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
	data, err := Peek(path)
	note(Input{Kind: Content, Path: path}, func() string { return sumOf(data, err) })
	return data, err
}

// Peek is ReadBytes that records nothing. It is for an index, whose answers are recorded instead.
func Peek(path string) ([]byte, error) {
	if err := confine(path); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.Size() > MaxFileSize:
		return nil, &Error{Place: Line(path, 1), Message: TooLarge}
	case !info.Mode().IsRegular() && !info.IsDir() && !strings.HasPrefix(path, "/dev/"):
		// Opening a pipe waits for ever. A shell's pipes, which a user names, are under /dev.
		return nil, &Error{Place: Line(path, 1), Message: "this is not a regular file"}
	}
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
	if err := confine(path); err != nil {
		return err
	}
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

// Stat describes the file or folder at path. Only its existence and its type are recorded.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	note(Input{Kind: Existence, Path: path}, func() string { return typeOf(info, err) })
	return info, err
}

// StatStamp is Stat for a caller that goes by the size and the time of change, which are recorded.
func StatStamp(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	note(Input{Kind: Stamp, Path: path}, func() string { return stampOf(info, err) })
	return info, err
}

// Exists reports whether there is a file or folder at path.
func Exists(path string) bool {
	_, err := Stat(path)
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
