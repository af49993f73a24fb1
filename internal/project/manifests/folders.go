package manifests

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/cuegate/cuegate/internal/data/source"
)

func dirPaths(composition *Object) []string {
	var paths []string
	for _, step := range composition.Field("spec", "pipeline").Items() {
		if dir := step.Text("input", "fileSystem", "dirPath"); dir != "" {
			paths = append(paths, dir)
		}
	}
	return paths
}

// TemplateFolders lists the folders that may be mounted at dirPath in a function's container, the
// likeliest first: the whole path beside the Composition or above it, then its ends beside the Composition.
func TemplateFolders(dirPath, composition, root string) []string {
	names := strings.Split(strings.Trim(path.Clean("/"+dirPath), "/"), "/")
	home := filepath.Dir(composition)
	var folders []string
	for dir := home; ; dir = filepath.Dir(dir) {
		folders = append(folders, filepath.Join(dir, filepath.Join(names...)))
		if root == "" || dir == root || !source.Within(dir, root) {
			break
		}
	}
	for first := 1; first < len(names); first++ {
		folders = append(folders, filepath.Join(home, filepath.Join(names[first:]...)))
	}
	return folders
}

// TemplateFolders lists the folders that the steps may read templates from. They need not exist.
func (s Sources) TemplateFolders() []string {
	var folders []string
	for _, dirPath := range s.DirPaths {
		for _, folder := range TemplateFolders(dirPath, s.Composition.File, s.Root) {
			if !source.Within(s.Composition.File, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}
