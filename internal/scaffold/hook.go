package scaffold

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cuegate/cuegate/internal/data/source"
)

const hookFile = ".pre-commit-config.yaml"

// hookEntry returns the item of repos that runs this version of cuegate. pre-commit wants
// a rev that never moves, and a build from source has none, so that one is taken from the PATH.
func hookEntry(ownVersion string) string {
	if release.MatchString(ownVersion) {
		return "- repo: https://github.com/cuegate/cuegate\n  rev: " + ownVersion + "\n  hooks:\n    - id: cuegate\n"
	}
	return `- repo: local
  hooks:
    - id: cuegate
      name: cuegate
      entry: cuegate check --staged
      language: system
      exclude: ^-
      always_run: true
      require_serial: true
`
}

// hookConfig is what we read of pre-commit's configuration.
type hookConfig struct {
	Repos []struct {
		Hooks []struct{ ID, Entry string }
	}
}

func (c hookConfig) runsCuegate() bool {
	for _, repo := range c.Repos {
		for _, hook := range repo.Hooks {
			if strings.HasPrefix(hook.ID, "cuegate") || strings.Contains(hook.Entry, "cuegate check") {
				return true
			}
		}
	}
	return false
}

// withHook returns what the pre-commit file at path must hold to run cuegate, or nil if it does already.
func withHook(path, entry string) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return []byte("repos:\n" + indent(entry, 2)), nil
	case err != nil:
		return nil, err
	}
	data, err := source.ReadBytes(path)
	if err != nil {
		return nil, errors.New("it cannot be read")
	}
	var before hookConfig
	if err := yaml.Unmarshal(data, &before); err != nil {
		return nil, errors.New("it is not a valid pre-commit configuration")
	}
	if before.runsCuegate() {
		return nil, nil
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is a link")
	}
	edited := insertRepo(data, entry)
	if !onlyAddsRepo(data, edited) {
		return nil, errors.New("its repos is not a plain list")
	}
	return edited, nil
}

// insertRepo adds lines at the end of repos, so that comments and layout stay as they are.
func insertRepo(data []byte, entry string) []byte {
	var document yaml.Node
	if yaml.Unmarshal(data, &document) != nil || len(document.Content) == 0 {
		return data
	}
	fields := document.Content[0].Content
	at := -1
	for i := 0; i+1 < len(fields); i += 2 {
		if fields[i].Value == "repos" {
			at = i
		}
	}
	if at < 0 {
		return data
	}
	key, list := fields[at], fields[at+1]

	newline := "\n"
	if bytes.Contains(data, []byte("\r\n")) {
		newline = "\r\n"
	}
	lines := strings.Split(strings.TrimSuffix(string(data), newline), newline)
	end := len(lines)
	if at+2 < len(fields) {
		end = min(end, fields[at+2].Line-1)
	}
	// Blank lines and comments at the margin belong to what follows.
	for end > key.Line && (strings.TrimSpace(lines[end-1]) == "" || strings.HasPrefix(lines[end-1], "#")) {
		end--
	}
	if end < key.Line {
		return data
	}
	depth := list.Column - 1
	if len(list.Content) == 0 {
		depth = key.Column + 1
		lines[key.Line-1] = strings.Replace(lines[key.Line-1], " []", "", 1)
	}
	added := strings.Split(strings.TrimSuffix(indent(entry, depth), "\n"), "\n")
	return []byte(strings.Join(slices.Insert(lines, end, added...), newline) + newline)
}

// onlyAddsRepo reports whether an edit means one more item at the end of repos, and nothing else.
func onlyAddsRepo(data, edited []byte) bool {
	var before, after struct {
		Repos []any
		Other map[string]any `yaml:",inline"`
	}
	if yaml.Unmarshal(data, &before) != nil || yaml.Unmarshal(edited, &after) != nil {
		return false
	}
	count := len(before.Repos)
	if len(after.Repos) != count+1 || !reflect.DeepEqual(before.Other, after.Other) {
		return false
	}
	return count == 0 || reflect.DeepEqual(before.Repos, after.Repos[:count])
}

func indent(text string, depth int) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.Repeat(" ", depth) + line)
	}
	return indented.String()
}
